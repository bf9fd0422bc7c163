/** The routes below a session, as Agent Squad has them. Each passes its call on to an operation. */

import { z } from 'zod';
import { DIRECTORY, inputSchemaOf, type JsonSchema, OPERATIONS } from '../../../client/engine.ts';
import { type OperationName, type Squad, SquadError } from '../../../client/index.ts';
import { parseArguments } from '../../../engine/base/index.ts';
import { type Route, routeOf } from '../../routes/route.ts';

const SESSION = '/v1/sessions/:session_id';
const SUBAGENT = `${SESSION}/subagents/:ref`;
const EVERYTHING = Number.MAX_SAFE_INTEGER;
/** Agent Squad waits this long for a reply, and cuts any longer wait down to the other. */
const [REPLY_WAIT_MS, LONGEST_WAIT_MS] = [30_000, 300_000];

type Args = Record<string, unknown>;

/** An operation under another route. `adapt` may change its arguments. */
function alias(route: Route['route'], id: string, name: OperationName, adapt = (args: Args) => args): Route {
  const own = routeOf(name);
  const run: Route['run'] = (squad, args) => own.run(squad, adapt(args));
  if (!route.includes(':ref')) return { ...own, route, name: id, run };
  const ref: JsonSchema = { type: 'string', description: "The subagent's id or alias" };
  return {
    ...own,
    route,
    name: id,
    input: () => ({ ...own.input(), properties: { ...own.input().properties, ref } }),
    // An alias or a subagent_id among the arguments wins over the path.
    run: (squad, { ref, ...args }) => run(squad, { ...args, alias: args.alias || ref }),
  };
}

/** A route on which one argument has another default than its operation gives it. */
function withDefault(key: string, value: number | boolean, route: Route): Route {
  function input(): JsonSchema {
    const { properties, ...rest } = route.input();
    return { ...rest, properties: { ...properties, [key]: { ...(properties?.[key] as JsonSchema), default: value } } };
  }
  return { ...route, input, run: (squad, args) => route.run(squad, { ...args, [key]: args[key] || value }) };
}

/** A list that is empty, and not refused, for a session that does not exist. */
function orEmpty(empty: object, route: Route): Route {
  const unlessUnknown = (error: unknown) =>
    error instanceof SquadError && ['session_not_found', 'subagent_not_found'].includes(error.code)
      ? empty
      : Promise.reject(error);
  return { ...route, run: (squad, args) => route.run(squad, args).catch(unlessUnknown) };
}

function list<Input extends z.ZodObject>(
  about: Pick<Route, 'route' | 'name' | 'summary' | 'output'>,
  input: Input,
  run: (squad: Squad, args: z.output<Input>) => Promise<object>,
): Route {
  return {
    ...about,
    input: () => inputSchemaOf(input),
    run: async (squad, raw) => run(squad, parseArguments(input, raw)),
  };
}

const inSession = z.object({ session_id: z.string() });
const textOrNull = z.string().nullable();

const sessions = list(
  {
    route: 'GET /v1/sessions',
    name: 'listSessions',
    summary: 'Sessions, newest first',
    output: OPERATIONS['sessions.list'].output.pick({ sessions: true }),
  },
  z.object({
    cwd: z.string().optional().describe(DIRECTORY),
    limit: z.int().positive().optional().describe('Only the most recently active'),
  }),
  async (squad, { limit = EVERYTHING, ...where }) => {
    const found = await squad.sessions.list({ ...where, limit });
    return { sessions: found.sessions.sort((a, b) => b.created_at.localeCompare(a.created_at)) };
  },
);

const subagents = list(
  {
    route: `GET ${SESSION}/subagents`,
    name: 'listSessionSubagents',
    summary: "A session's subagents, the latest active last",
    output: OPERATIONS['subagents.list'].output.pick({ subagents: true }),
  },
  inSession,
  async (squad, args) => {
    const found = await squad.subagents.list({ ...args, limit: EVERYTHING });
    return { subagents: found.subagents.reverse().sort((a, b) => a.last_seen_at.localeCompare(b.last_seen_at)) };
  },
);

const choice = z.object({
  id: z.string(),
  session_id: z.string(),
  kind: z.string(),
  job_id: textOrNull,
  requester_subagent_id: textOrNull,
  target_peer_id: z.string(),
  question: z.string(),
  options_json: z.string(),
  recommendation_json: textOrNull,
  status: z.string(),
  selected: textOrNull,
  text: textOrNull,
  rationale: textOrNull,
  created_at: z.string(),
  resolved_at: textOrNull,
});

const choices = list(
  {
    route: `GET ${SESSION}/choices`,
    name: 'listSessionChoices',
    summary: 'Pending and settled choices, oldest first',
    output: z.object({ choices: z.array(choice) }),
  },
  inSession,
  async (squad, args) => ({
    choices: (await squad.choices.history({ ...args, limit: EVERYTHING })).choices.map(
      (found): z.output<typeof choice> => ({
        id: found.choice_id,
        session_id: found.session_id,
        kind: found.kind,
        job_id: found.job_id,
        requester_subagent_id: found.subagent_id,
        target_peer_id: 'main',
        question: found.question,
        options_json: JSON.stringify(found.options),
        recommendation_json: found.recommendation && JSON.stringify(found.recommendation),
        status: found.status,
        selected: found.selected ?? null,
        text: found.text ?? null,
        rationale: found.rationale ?? null,
        created_at: found.created_at,
        resolved_at: found.settled_at,
      }),
    ),
  }),
);

export const AGENT_SQUAD_ROUTES: Route[] = [
  sessions,
  orEmpty({ messages: [], total: 0 }, alias(`GET ${SESSION}/messages`, 'getMessages', 'messages.list')),
  alias(`POST ${SESSION}/artifacts`, 'postArtifact', 'artifacts.post'),
  alias(`POST ${SESSION}/choices`, 'requestChoice', 'choices.request'),
  orEmpty({ choices: [] }, choices),
  // Agent Squad's callers follow an answer with a message. Were the job resumed first, that would be a second turn.
  withDefault('resume', false, alias(`POST ${SESSION}/choices/:choice_id/resolve`, 'resolveChoice', 'choices.resolve')),
  alias(`POST ${SESSION}/choices/:choice_id/wait`, 'waitForChoice', 'choices.wait'),
  alias(`POST ${SESSION}/subagents`, 'spawnSubagent', 'subagents.spawn'),
  orEmpty({ subagents: [] }, subagents),
  alias(`GET ${SUBAGENT}`, 'getSubagentStatus', 'subagents.show'),
  withDefault('soft_timeout_ms', REPLY_WAIT_MS, alias(`POST ${SUBAGENT}/messages`, 'sendMessage', 'send')),
  alias(`POST ${SUBAGENT}/wait`, 'waitForSubagent', 'subagents.wait', (args) =>
    Number(args.timeout_ms) > LONGEST_WAIT_MS ? { ...args, timeout_ms: LONGEST_WAIT_MS } : args,
  ),
  alias(`POST ${SUBAGENT}/stop`, 'stopSubagent', 'subagents.stop'),
  alias(`GET ${SUBAGENT}/diff`, 'diffWorktree', 'subagents.diff'),
  alias(`POST ${SUBAGENT}/apply`, 'applyWorktree', 'subagents.apply'),
  alias(`POST ${SUBAGENT}/sync`, 'syncWorktree', 'subagents.sync'),
  alias(`POST ${SUBAGENT}/discard`, 'discardWorktree', 'subagents.discard'),
];
