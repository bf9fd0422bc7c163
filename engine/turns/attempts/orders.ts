/** What a running job's keeper must be told. Read from the records alone, so any processor says the same. */
import type { Answer, Image, McpServer } from '../../../adapters/common/adapter.ts';
import { programPath } from '../../../adapters/common/programs.ts';
import type { Engine } from '../../core/engine.ts';
import type { Attempt, Job } from '../../model/job.ts';
import type { RunOrder } from '../../model/run.ts';
import { cliOf, type Subagent } from '../../model/subagent.ts';
import { checksCommandOf } from '../../model/turn-checks.ts';
import { keys } from '../../store/keys.ts';
import { loadImages } from '../content/stored-images.ts';
import { permissionsOf } from '../subagents/permissions.ts';
import { CONTINUATION, instructionsFor, RESEND_CAVEAT, recap } from './prompts.ts';
import type { Beginning } from './start.ts';

/** A CLI that has not even opened a conversation by then never will. */
const SPAWN_TIMEOUT_MS = 120_000;

export async function runOrder(engine: Engine, job: Job, attempt: Attempt, beginning?: Beginning): Promise<RunOrder> {
  const { store } = engine;
  const { delivery } = job;
  const ofSteers = job.images?.filter(({ steer }) => steer && job.steered?.includes(steer));
  const [subagent, text, answered, steered, images, recapImages] = await Promise.all([
    beginning?.subagent ?? store.require(keys.subagent(job.subagent_id)),
    beginning?.prompt ?? (delivery ? store.text(delivery.id) : ''),
    store.readAll(job.choices.filter(({ told }) => told).map(({ id }) => keys.choice(id))),
    Promise.all((job.steered ?? []).map((id) => store.text(id))),
    loadImages(store, job, delivery?.images),
    loadImages(store, job, ofSteers),
  ]);
  const identity = { SESSION_ID: subagent.session_id, SUBAGENT_ID: subagent.id, ALIAS: subagent.alias };
  return {
    ...(await launchOrder(engine, subagent)),
    run: attempt.run,
    variables: Object.fromEntries(
      Object.entries(identity).flatMap(([name, value]) =>
        ['SQUAD', 'AGENT_SQUAD'].map((prefix) => [`${prefix}_${name}`, value]),
      ),
    ),
    prompt: delivery && {
      ...delivery,
      text,
      images,
      continuation: CONTINUATION,
      caveat: RESEND_CAVEAT,
      recap: recap(answered, steered),
      recapImages,
    },
    worktree: subagent.worktree,
    chore: job.chore,
    checks: checksCommandOf(job),
    timeoutMs: job.kind === 'spawn' && !subagent.worktree ? SPAWN_TIMEOUT_MS : job.settings.timeout_ms - job.worked_ms,
    stallMs: job.settings.stall_ms,
  };
}

/** The part of an order that says how the CLI is started. */
export async function launchOrder(engine: Engine, subagent: Subagent) {
  const { cli, definition, profile, model, effort, tools } = subagent.setup;
  const { generation, established, native_id: nativeId } = subagent.conversation;
  const [instructions, mcpServers] = [await instructionsFor(engine, subagent), ownServer(engine, subagent)];
  const launch = { cwd: subagent.cwd, profile, model, effort, nativeId, tools, instructions, mcpServers };
  return {
    cli,
    definition,
    generation,
    replaceable: !established,
    launch,
    permissions: permissionsOf(engine.home, subagent),
  };
}

/** A subagent that may delegate gets Squad's tools, whether or not the user has registered them in its CLI. */
function ownServer({ home }: Engine, subagent: Subagent): McpServer[] | undefined {
  if (subagent.max_depth === 0 || !cliOf(subagent.setup).capabilities.mcp) return undefined;
  return [
    { name: 'squad', command: process.execPath, args: [programPath('squad-mcp')], env: { SQUAD_HOME: home.root } },
  ];
}

/** Answers for the requests that the CLI still holds in this run. */
export async function owedAnswers(
  { store }: Engine,
  job: Job,
  { run }: Attempt,
): Promise<{ ask: number; answers: Answer[] }[]> {
  const held = job.choices.filter(({ ask, taken }) => ask?.run === run && !taken);
  const asks = new Set(held.flatMap(({ ask }) => ask?.id ?? []));
  return Promise.all(
    [...asks].map(async (ask) => {
      const choices = await store.readAll(
        held.filter((raised) => raised.ask?.id === ask).map(({ id }) => keys.choice(id)),
      );
      return { ask, answers: choices.map(({ answer }) => ({ selected: answer?.selected, text: answer?.text })) };
    }),
  );
}

/** Messages that should join this turn and have not. */
export async function owedSteers(
  { store }: Engine,
  job: Job,
): Promise<{ jobId: string; text: string; images: Image[] }[]> {
  const waiting = (await store.readAll(job.steers.map(keys.job))).filter(({ state }) => state === 'queued');
  return Promise.all(
    waiting.map(async (steer) => ({
      jobId: steer.id,
      text: await store.text(steer.message_id ?? ''),
      images: await loadImages(store, steer, steer.images),
    })),
  );
}
