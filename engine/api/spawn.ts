import { z } from 'zod';
import { SquadError } from '../base/errors.ts';
import { checkPrompt } from '../base/limits.ts';
import { awaitJob } from '../core/await.ts';
import { waitOptionsOf } from '../model/caller.ts';
import { keys } from '../store/keys.ts';
import { subagentOptions } from '../turns/requests/create.ts';
import { checkRequest } from '../turns/requests/draft.ts';
import { acceptSpawn } from '../turns/requests/spawn.ts';
import { checkEnglish } from '../turns/subagents/english.ts';
import { operation } from './operation.ts';

/** Starting takes seconds. Past this the job is waiting for a slot or a pause, and sends can queue behind it. */
const SPAWN_WAIT_MS = 30_000;

export const spawnSubagent = operation(
  z.object({
    ...subagentOptions,
    message: z.string().describe('The assignment, delivered with the first send or wait'),
  }),
  async (engine, caller, { message, ...options }) => {
    checkPrompt(message);
    const request = await checkRequest(engine, caller, options);
    checkEnglish(request.config, request.casting.setup.cli, message);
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
      status: job.state === 'completed' ? 'ready' : 'starting',
      job_id: job.id,
      session_id: job.session_id,
      cli: job.cli,
      profile: job.profile,
      notices: job.notices,
    };
  },
);
