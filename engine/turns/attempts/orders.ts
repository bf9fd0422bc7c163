/** Builds the orders that tell a keeper what to run. They come from the records alone, so all processors agree. */

import type { Image, McpServer } from '../../../adapters/common/adapter.ts';
import { programPath } from '../../../adapters/common/programs.ts';
import { VARIABLE_PREFIXES } from '../../base/index.ts';
import { cliOf } from '../../config/index.ts';
import type { Engine } from '../../core/index.ts';
import {
  type Attempt,
  checksCommandOf,
  type RunOrder,
  type Subagent,
  type SubagentJob,
  type TurnJob,
} from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { loadImages } from '../content/stored-images.ts';
import { permissionsOf } from '../subagents/permissions.ts';
import { CONTINUATION, instructionsFor, RESEND_CAVEAT, recap } from './prompts.ts';

/** Builds the order for a run that has no prompt. By itself it only opens the conversation. */
export async function runOrder(engine: Engine, job: SubagentJob, { run }: Attempt): Promise<RunOrder> {
  const subagent = await engine.store.require(keys.subagent(job.subagent_id));
  const identity = { SESSION_ID: subagent.session_id, SUBAGENT_ID: subagent.id, ALIAS: subagent.alias };
  return {
    ...(await launchOrder(engine, subagent)),
    run,
    variables: Object.fromEntries(
      Object.entries(identity).flatMap(([name, value]) => VARIABLE_PREFIXES.map((prefix) => [prefix + name, value])),
    ),
    worktree: subagent.worktree,
    timeoutMs: job.settings.timeout_ms - job.worked_ms,
    stallMs: job.settings.stall_ms,
  };
}

export async function turnOrder(engine: Engine, job: TurnJob, attempt: Attempt): Promise<RunOrder> {
  const { store } = engine;
  const { delivery } = job;
  const ofSteers = job.images?.filter(({ steer }) => steer && job.steered?.includes(steer));
  const [order, text, answered, steered, images, recapImages] = await Promise.all([
    runOrder(engine, job, attempt),
    delivery ? store.text(delivery.id) : '',
    store.readAll(job.choices.filter(({ told }) => told).map(({ id }) => keys.choice(id))),
    Promise.all((job.steered ?? []).map((id) => store.text(id))),
    loadImages(store, job, delivery?.images),
    loadImages(store, job, ofSteers),
  ]);
  const fallbacks = { continuation: CONTINUATION, caveat: RESEND_CAVEAT, recap: recap(answered, steered), recapImages };
  return { ...order, prompt: delivery && { ...delivery, text, images, ...fallbacks }, checks: checksCommandOf(job) };
}

/** Builds the part of an order that says how the CLI is started. */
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

/** Returns Squad's MCP server for a subagent that may delegate, whether or not the user has registered it there. */
function ownServer({ home }: Engine, subagent: Subagent): McpServer[] | undefined {
  if (subagent.max_depth === 0 || !cliOf(subagent.setup).capabilities.mcp) return undefined;
  return [
    { name: 'squad', command: process.execPath, args: [programPath('squad-mcp')], env: { SQUAD_HOME: home.root } },
  ];
}

/** Lists the steers, messages meant to join this running turn, that have not been delivered yet. */
export async function owedSteers(
  { store }: Engine,
  job: TurnJob,
): Promise<{ jobId: string; text: string; images: Image[] }[]> {
  const waiting = (await store.readAll(job.steers.map(keys.turn))).filter(({ state }) => state === 'queued');
  return Promise.all(
    waiting.map(async (steer) => ({
      jobId: steer.id,
      text: await store.text(steer.message_id ?? ''),
      images: await loadImages(store, steer, steer.images),
    })),
  );
}
