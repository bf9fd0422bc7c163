/** Hands a conversation to a person in its own CLI, with never two writers. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { checkPlace } from '../adapters/process/cli-process.ts';
import { digest, type Environment, type Home, messageOf, SquadError, stepTo } from '../engine/base/index.ts';
import { cliOf, readCliEnvironment, variablesOf } from '../engine/config/index.ts';
import {
  attachCommand,
  awaitJob,
  type Engine,
  heldSubagents,
  holdMailbox,
  jobUnderWay,
  releaseMailbox,
} from '../engine/core/index.ts';
import type { Job, Subagent } from '../engine/model/index.ts';
import { keys } from '../engine/store/index.ts';
import { stopKeeper } from './keeper/keepers.ts';
import { treeMarker } from './keeper/protocol.ts';
import { claim, connectToOwner } from './processes/claim.ts';
import { guardTree } from './processes/guard.ts';
import { endTree, TREE_VARIABLE } from './processes/tree.ts';

/** These describe the terminal that the person sits at now, not the one that the subagent was started from. */
const TERMINAL_VARIABLES = /^(TERM|COLORTERM|TMUX|NO_COLOR|LANG$|LC_|DISPLAY$|SSH_)/;

/** Whoever listens here has the hold, so a hold ends with its process however that dies. */
const holdDirectory = (home: Home, subagentId: string) => home.socketPath('a', digest(subagentId, 16));
/** Not a subagent's marker: what runs there acts for a person. */
const personMarker = (home: Home, subagentId: string) => `person.${treeMarker(home, subagentId)}`;

/** Runs `use` once the conversation has no other writer, and starts none of its jobs until that is done. */
export async function whileHeld<T>(
  engine: Engine,
  { id, alias }: Subagent,
  onWait: (job: Job) => void,
  use: (subagent: Subagent) => Promise<T>,
): Promise<T> {
  const claimed = await claim(holdDirectory(engine.home, id), (socket) => socket.destroy());
  if (!claimed)
    throw new SquadError(
      'validation_error',
      `"${alias}" is already open in another terminal.`,
      'Leave it there first.',
    );
  let token: string | undefined;
  try {
    token = await holdMailbox(engine, id);
    const current = await jobUnderWay(engine, id);
    if (current && current.state !== 'parked') onWait(current);
    if (current && (await awaitJob(engine, current, {})).state === 'parked') {
      const hint = `Answer it (${stepTo('choices.list')}) or cancel it (${stepTo('jobs.cancel', { job_id: current.id })}) first.`;
      throw new SquadError('validation_error', `"${alias}" waits for an answer.`, hint);
    }
    // The warm CLI would neither see what the person adds nor stop writing.
    await stopKeeper(engine.home, id);
    await endTree(personMarker(engine.home, id));
    return await use(await engine.store.require(keys.subagent(id)));
  } finally {
    // If the stack has stopped meanwhile, its next reconciler lets go.
    if (token) await releaseMailbox(engine, id, token).catch(() => {});
    claimed.server.close();
  }
}

/** Runs the CLI's own interface on this terminal, and gives its exit code. */
export async function runNativeInterface(home: Home, subagent: Subagent, callerEnv: Environment): Promise<number> {
  const command = attachCommand(subagent);
  const marker = personMarker(home, subagent.id);
  const terminal = Object.entries(callerEnv).filter(([name]) => TERMINAL_VARIABLES.test(name));
  const { cwd } = subagent;
  // The captured PWD is the caller's, and some CLIs trust it over their real directory.
  const own = { PWD: cwd, [TREE_VARIABLE]: marker };
  const env = {
    ...readCliEnvironment(home, subagent.id, cliOf(subagent.setup)),
    ...Object.fromEntries(terminal),
    ...own,
  };
  const standDown = guardTree(marker);
  // Ctrl-C is the CLI's to handle.
  const ignore = () => {};
  process.on('SIGINT', ignore);
  try {
    const program = checkPlace({ command, cwd, env: variablesOf(env) });
    const [code] = await once(spawn(program, command.slice(1), { cwd, env, stdio: 'inherit' }), 'exit');
    return code ?? 1;
  } catch (error) {
    const { label, installHint } = cliOf(subagent.setup);
    throw new SquadError('adapter_unavailable', `${label} could not be started: ${messageOf(error)}`, installHint);
  } finally {
    process.off('SIGINT', ignore);
    await endTree(marker);
    await standDown();
  }
}

export async function releaseAbandonedHolds(engine: Engine): Promise<void> {
  for (const { id, held } of await heldSubagents(engine)) {
    const owner = await connectToOwner(holdDirectory(engine.home, id));
    owner?.destroy();
    if (owner || !held) continue;
    await endTree(personMarker(engine.home, id));
    await releaseMailbox(engine, id, held.token);
  }
}
