/** Subagents, and the CLIs and agents that they can be made from. */

import { z } from 'zod';
import { listAgents, showAgent } from '../../../engine/api/agents.ts';
import { type Operation, operation } from '../../../engine/api/operation.ts';
import { sendMessage } from '../../../engine/api/send.ts';
import { spawnSubagent } from '../../../engine/api/spawn.ts';
import { stopSubagent } from '../../../engine/api/stop.ts';
import { listSubagentTypes } from '../../../engine/api/subagent-types.ts';
import { getSubagentStatus, listSubagents } from '../../../engine/api/subagents.ts';
import { syncWorktree } from '../../../engine/api/sync.ts';
import { waitForSubagent } from '../../../engine/api/wait.ts';
import { applyWorktree, diffWorktree, discardWorktree } from '../../../engine/api/worktrees.ts';
import { directory, listOf, route } from './route.ts';
import { SESSION } from './sessions.ts';

const SUBAGENT = `${SESSION}/subagents/:ref`;
/** Agent Squad cuts a longer wait down to this. */
const LONGEST_WAIT_MS = 300_000;

/** As in Agent Squad, an `alias` or `subagent_id` among the arguments wins over the path. */
function byRef<Schema extends z.ZodObject, Result>(inner: Operation<Schema, Result>) {
  const schema = z.object({ ...inner.schema.shape, ref: z.string().describe("The subagent's id or alias") });
  return operation(schema, (engine, caller, { ref, ...args }) =>
    inner(engine, caller, { alias: ref, ...args } as z.input<Schema>),
  );
}

/** With no directory there is no project, so only the user's and the bundled agents count. */
function ofProject<Schema extends z.ZodObject, Result>(inner: Operation<Schema, Result>) {
  return operation(z.object({ ...inner.schema.shape, cwd: directory.optional() }), (engine, caller, args) =>
    inner(engine, caller, (args.cwd ? args : { ...args, agentScope: 'user' }) as z.input<Schema>),
  );
}

const types = operation(listSubagentTypes.schema.extend({ cwd: directory.optional() }), listSubagentTypes);

const inSession = operation(z.object({ session_id: z.string() }), async (engine, caller, args) => {
  const found = await listSubagents(engine, caller, { ...args, limit: Number.MAX_SAFE_INTEGER });
  return { subagents: found.reverse().sort((a, b) => a.last_seen_at.localeCompare(b.last_seen_at)) };
});

const wait = operation(waitForSubagent.schema.omit({ job_ids: true, until: true }), (engine, caller, args) =>
  waitForSubagent(engine, { ...caller, maxWaitMs: LONGEST_WAIT_MS }, args),
);

export const SUBAGENT_ROUTES = [
  route('GET /v1/subagent-types', 'listSubagentTypes', 'The installed CLIs and their models', types),
  route('GET /v1/agents', 'listAgents', 'The named agents', ofProject(listAgents)),
  route('GET /v1/agents/:agent', 'showAgent', 'An agent with its prompt', ofProject(showAgent)),
  route(
    'GET /v1/subagents',
    'listSubagents',
    'The subagents of all sessions, newest first',
    listOf('subagents', listSubagents),
  ),
  route(`POST ${SESSION}/subagents`, 'spawnSubagent', 'Start a subagent and keep its assignment', spawnSubagent),
  route(
    `GET ${SESSION}/subagents`,
    'listSessionSubagents',
    "A session's subagents, the latest active last",
    inSession,
    { whenUnknown: { subagents: [] } },
  ),
  route(`GET ${SUBAGENT}`, 'getSubagentStatus', "A subagent's state", byRef(getSubagentStatus)),
  route(`POST ${SUBAGENT}/messages`, 'sendMessage', 'Send a message and get the reply', byRef(sendMessage)),
  route(`POST ${SUBAGENT}/wait`, 'waitForSubagent', 'Wait for its latest turn', byRef(wait)),
  route(`POST ${SUBAGENT}/stop`, 'stopSubagent', 'Cancel its jobs, or close it', byRef(stopSubagent)),
  route(`GET ${SUBAGENT}/diff`, 'diffWorktree', 'The changes in its worktree', byRef(diffWorktree)),
  route(`POST ${SUBAGENT}/apply`, 'applyWorktree', 'Bring those changes into the checkout', byRef(applyWorktree)),
  route(`POST ${SUBAGENT}/sync`, 'syncWorktree', 'Bring its worktree up to the checkout', byRef(syncWorktree)),
  route(`POST ${SUBAGENT}/discard`, 'discardWorktree', 'Drop those changes', byRef(discardWorktree)),
];
