import { z } from 'zod';
import { shortText } from '../../base/index.ts';
import { acceptCommand, commandText } from '../../commands/index.ts';
import { sessionId } from '../../core/index.ts';
import { turnOptions } from '../../turns/index.ts';
import { coordinatorOnly } from '../definition/access.ts';
import { waitingOptions } from '../definition/arguments.ts';
import { operation } from '../definition/operation.ts';
import { resultOrId } from '../views/awaited.ts';
import { jobResult } from '../views/job.ts';

export const runCommand = operation({
  summary: 'Run a shell command as a job, and wait for its result',
  route: 'POST /v1/jobs/command',
  effect: 'acts',
  access: coordinatorOnly(() => 'run a command as a job'),
  needsDirectory: true,
  input: z.object({
    command: commandText.describe('What /bin/sh runs'),
    cwd: shortText.optional(),
    session_id: sessionId,
    profile: z
      .enum(['readonly', 'workspace', 'full'])
      .default('workspace')
      .describe('What it may write: temporary folders and caches, its project too, or anything'),
    rerun: z.boolean().default(false).describe('Start it again if a crash cuts it off'),
    hard_timeout_ms: turnOptions.hard_timeout_ms,
    idempotency_key: turnOptions.idempotency_key,
    ...waitingOptions,
  }),
  output: jobResult.extend({ stdout: z.string(), stderr: z.string() }),
  async run(engine, caller, { background, soft_timeout_ms, ...request }) {
    const job = await acceptCommand(engine, caller, request);
    return { stdout: '', stderr: '', ...(await resultOrId(engine, caller, job, { background, soft_timeout_ms })) };
  },
});
