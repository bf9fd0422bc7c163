import { z } from 'zod';
import { checkPrompt, iso, SquadError } from '../../base/index.ts';
import {
  awaitJob,
  CANCEL_WAIT_MS,
  checkDescendant,
  delegatingTurn,
  type Engine,
  findSession,
  findSubagent,
  type SubagentRef,
  senderOf,
  subagentRef,
} from '../../core/index.ts';
import { type Caller, jobSettingsOf, type Subagent, scopeOf, waitOptionsOf } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import {
  acceptSpawn,
  acceptTurn,
  checkEnglish,
  checkRequest,
  configFor,
  describeContext,
  stop,
  subagentOptions,
} from '../../turns/index.ts';
import { ANYONE, DELEGATORS, ownSubagent, WAITS_FOR_OWN } from '../definition/access.ts';
import { all, listing, nextCursor } from '../definition/arguments.ts';
import { operation } from '../definition/operation.ts';
import { awaitResult, jobToWaitFor } from '../views/awaited.ts';
import { jobResult } from '../views/job.ts';
import { outputCount } from '../views/progress.ts';
import { contextView, texts, time } from '../views/shapes.ts';
import { describeSubagent, subagentView, subagentViews } from '../views/subagent.ts';
import { longWait } from './jobs-control.ts';

/** How long a spawn is waited for. One that takes longer waits for a slot or a pause, and sends can queue behind it. */
const SPAWN_WAIT_MS = 30_000;

const LISTED_CONTEXTS = 200;

const UNKNOWN_CONTEXT = { tokens: null, peak: null, window: null, compactions: null, level: null };

export const spawnSubagent = operation({
  summary: 'Start a subagent, and keep its assignment for its first turn',
  route: 'POST /v1/subagents',
  effect: 'acts',
  access: DELEGATORS,
  needsDirectory: true,
  input: z.object({
    ...subagentOptions,
    message: z.string().describe('The assignment, delivered with the first send or wait'),
  }),
  output: z.object({
    subagent_id: z.string(),
    alias: z.string(),
    native_session_id: z.string().optional(),
    status: z.enum(['ready', 'starting']),
    job_id: z.string(),
    session_id: z.string(),
    cli: z.string(),
    profile: z.string(),
    notices: texts,
  }),
  run: async (engine, caller, { message, ...options }) => {
    checkPrompt(message);
    const request = await checkRequest(engine, caller, options);
    checkEnglish(request.config, request.spec.setup.cli, message);
    const accepted = await acceptSpawn(engine, caller, request, message);
    const job = await awaitJob(engine, accepted, waitOptionsOf(caller, SPAWN_WAIT_MS));
    if (job.error) throw new SquadError(job.error.code, job.error.message, job.error.hint);
    if (job.state === 'cancelled')
      throw new SquadError(
        'subagent_closed',
        `Starting "${job.alias}" was cancelled.`,
        'Spawn it again if you still need it.',
      );
    const { conversation } = await engine.store.require(keys.subagent(job.subagent_id));
    return {
      subagent_id: job.subagent_id,
      alias: job.alias,
      native_session_id: conversation.native_id,
      status: job.state === 'completed' ? ('ready' as const) : ('starting' as const),
      job_id: job.id,
      session_id: job.session_id,
      cli: job.cli,
      profile: job.profile,
      notices: job.notices,
    };
  },
});

export const listSubagents = operation({
  summary: 'Subagents, newest first',
  route: 'GET /v1/subagents',
  effect: 'reads',
  access: ANYONE,
  input: z.object(listing),
  output: z.object({ subagents: z.array(subagentView), next_cursor: nextCursor }),
  async run(engine, caller, args) {
    if (args.session_id) await findSession(engine, caller, args.session_id);
    return subagentViews(engine, scopeOf(caller, args), args);
  },
});

export const showSubagent = operation({
  summary: "A subagent's state, latest output and token use",
  route: 'GET /v1/subagents/show',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ ...subagentRef, after_output_event_count: outputCount }),
  output: subagentView,
  run: async (engine, caller, { after_output_event_count, ...ref }) =>
    describeSubagent(engine, await findSubagent(engine, caller, ref), after_output_event_count),
});

export const waitForSubagent = operation({
  summary: "Wait until a subagent's latest turn ends or asks",
  route: 'POST /v1/subagents/wait',
  effect: 'acts',
  access: WAITS_FOR_OWN,
  input: z.object({
    ...subagentRef,
    job_id: z.string().optional(),
    timeout_ms: longWait,
    after_message_id: z.string().optional(),
    after_output_event_count: outputCount,
  }),
  output: jobResult,
  async run(engine, caller, { job_id, timeout_ms, after_message_id, after_output_event_count, ...ref }) {
    if (after_message_id && !(await engine.store.hasAny(keys.text(after_message_id)))) {
      const hint = 'Leave after_message_id out to wait for the latest turn.';
      throw new SquadError('validation_error', `There is no message ${after_message_id}.`, hint);
    }
    const wanted = { job_id: job_id ?? (await latestTurn(engine, caller, ref)) };
    // Which job an alias stands for is known only now.
    await WAITS_FOR_OWN.check(engine, caller, wanted);
    const job = await jobToWaitFor(engine, caller, wanted.job_id);
    return awaitResult(engine, caller, job, waitOptionsOf(caller, timeout_ms), after_output_event_count);
  },
});

/** The id of a subagent's latest turn. For one that was only spawned, this starts the turn that has its assignment. */
async function latestTurn(engine: Engine, caller: Caller, ref: SubagentRef): Promise<string> {
  const target = await findSubagent(engine, caller, ref);
  const settings = jobSettingsOf(configFor(engine, caller, target));
  const job = await engine.transact(async (tx) => {
    const subagent = await tx.require(keys.subagent(target.id));
    const latest = await tx.require(keys.job(subagent.latest_job_id ?? ''));
    if (latest.kind !== 'spawn' || subagent.closed_at) return latest;
    checkDescendant(caller, subagent, 'wait for');
    return acceptTurn(tx, subagent, {
      parent: await delegatingTurn(tx, caller),
      about: latest.summary,
      settings,
      sender: senderOf(engine, caller),
    });
  });
  return job.id;
}

export const stopSubagent = operation({
  summary: "Cancel a subagent's jobs, or close it for good",
  route: 'POST /v1/subagents/stop',
  effect: 'acts',
  access: ownSubagent('stop'),
  input: z.object({ ...subagentRef, close: z.boolean().default(false).describe('End it for good and free its alias') }),
  output: z.object({
    subagent_id: z.string(),
    alias: z.string(),
    status: z.enum(['stopping', 'stopped', 'closed']),
    cancelled_job_ids: texts,
  }),
  run: async (engine, caller, { close, ...ref }) => {
    const { id, alias } = await findSubagent(engine, caller, ref);
    const { status, cancelled } = await stop(engine, id, close, waitOptionsOf(caller, CANCEL_WAIT_MS));
    return { subagent_id: id, alias, status, cancelled_job_ids: cancelled.map((job) => job.id) };
  },
});

export const listContexts = operation({
  summary: "How full the open subagents' conversations are, newest first",
  route: 'GET /v1/subagents/contexts',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ session: z.string().optional().describe("The start of a session's id"), all }),
  output: z.object({
    contexts: z.array(
      contextView.extend({
        session_id: z.string(),
        subagent_id: z.string(),
        alias: z.string(),
        cli: z.string(),
        model: z.string().nullable(),
        compactions: z.int().nullable(),
        level: contextView.shape.level.nullable(),
        updated_at: time.nullable(),
      }),
    ),
  }),
  run: async ({ store }, caller, { session = '', all }) => {
    const where = ({ session_id: id, closed_at }: Subagent) =>
      !closed_at && (id.startsWith(session) || id.startsWith(`sess_${session}`));
    const subagents = await store.newest(
      keys.subagents(scopeOf(caller, { all: all || session !== '' })),
      keys.subagent,
      { limit: LISTED_CONTEXTS, where },
    );
    const contexts = subagents.map((subagent) => ({
      session_id: subagent.session_id,
      subagent_id: subagent.id,
      alias: subagent.alias,
      cli: subagent.setup.cli,
      model: subagent.conversation.model ?? subagent.setup.model ?? null,
      ...(describeContext(subagent) ?? UNKNOWN_CONTEXT),
      updated_at: iso(subagent.conversation.context?.updated_at),
    }));
    return { contexts };
  },
});
