import { z } from 'zod';
import { shortText } from '../../base/index.ts';
import { acceptCommand } from '../../commands/index.ts';
import { sessionId } from '../../core/index.ts';
import { waitOptionsOf } from '../../model/index.ts';
import { turnOptions } from '../../turns/index.ts';
import { coordinatorOnly } from '../definition/access.ts';
import { waitLimit } from '../definition/arguments.ts';
import { operation } from '../definition/operation.ts';
import { awaitResult } from '../views/awaited.ts';
import { describeJob, jobResult } from '../views/job.ts';

/** The longest command. The system takes an argument of at most 128 KiB, and a character may have three bytes. */
const MAX_COMMAND_CHARS = 40_000;

export const runCommand = operation({
  summary: 'Run a shell command as a job, and wait for its result',
  route: 'POST /v1/jobs/command',
  effect: 'acts',
  access: coordinatorOnly(() => 'run a command as a job'),
  needsDirectory: true,
  input: z.object({
    command: z
      .string()
      .trim()
      .min(1)
      .max(MAX_COMMAND_CHARS)
      .refine((text) => !text.includes('\0'), 'must not have a null character')
      .describe('What /bin/sh runs'),
    cwd: shortText.optional(),
    session_id: sessionId,
    profile: z
      .enum(['readonly', 'workspace', 'full'])
      .default('workspace')
      .describe('What it may write: temporary folders and caches, its project too, or anything'),
    rerun: z.boolean().default(false).describe('Start it again if a crash cuts it off'),
    hard_timeout_ms: turnOptions.hard_timeout_ms,
    idempotency_key: turnOptions.idempotency_key,
    background: z.boolean().default(false).describe('Return the job id at once'),
    soft_timeout_ms: waitLimit,
  }),
  output: jobResult.extend({ stdout: z.string(), stderr: z.string() }),
  async run(engine, caller, { background, soft_timeout_ms, ...request }) {
    const job = await acceptCommand(engine, caller, request);
    const result = background
      ? describeJob(engine, job)
      : awaitResult(engine, caller, job, waitOptionsOf(caller, soft_timeout_ms));
    return { stdout: '', stderr: '', ...(await result) };
  },
});
