import { z } from 'zod';
import { operation } from '../../api/operation.ts';
import { SquadError } from '../../base/errors.ts';
import { checkPrompt } from '../../base/limits.ts';
import { acceptJob, announceJob, jobSettingsOf } from '../../core/accept.ts';
import { awaitJob } from '../../core/await.ts';
import { appendMessage } from '../../core/timeline.ts';
import { waitOptionsOf } from '../../model/caller.ts';
import type { Job } from '../../model/job.ts';
import { keys } from '../../store/keys.ts';
import { checkEnglish } from '../subagents/english.ts';
import { addSubagent, createSubagents, subagentOptions } from './create.ts';
import { checkRequest } from './draft.ts';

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
    const jobs = await createSubagents(engine, caller, [request], async (tx, draft) => {
      const { subagent, config, notices } = draft;
      await addSubagent(tx, caller, draft);
      subagent.assignment_id = appendMessage(
        tx,
        { session_id: subagent.session_id, kind: 'main_to_sub', from: 'main', to: subagent.id },
        message,
      );
      return acceptJob(tx, subagent, { kind: 'spawn', about: message, settings: jobSettingsOf(config), notices });
    });
    const accepted = jobs[0] as Job;
    await announceJob(engine, accepted);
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
