import { z } from 'zod';
import { checkRoomForWork, SquadError } from '../../base/index.ts';
import { subagentRef } from '../../core/index.ts';
import { refuseReadOnly, waitOptionsOf } from '../../model/index.ts';
import { authorNotices, findRecipient, recallAuthor } from '../../plans/index.ts';
import { acceptMessage, isWriter, turnOptions } from '../../turns/index.ts';
import { ownSubagent } from '../definition/access.ts';
import { waitLimit } from '../definition/arguments.ts';
import { operation } from '../definition/operation.ts';
import { awaitResult } from '../views/awaited.ts';
import { describeJob, jobResult } from '../views/job.ts';

export const sendMessage = operation({
  summary: 'Send a subagent a message, and wait for its reply',
  route: 'POST /v1/messages',
  effect: 'acts',
  access: ownSubagent('send to'),
  input: z.object({
    ...subagentRef,
    message: z.string(),
    mode: z
      .enum(['queue', 'steer', 'interrupt'])
      .default('queue')
      .describe('If it is busy: wait in line, join its running turn, or cancel that turn first'),
    wait: z.boolean().default(true),
    soft_timeout_ms: waitLimit,
    confirm: z.boolean().default(false).describe('Send although its context is full'),
    fresh: z.boolean().default(false).describe('Go on in a new conversation, from a summary'),
    ...turnOptions,
  }),
  output: jobResult,
  run: async (engine, caller, args) => {
    const { mode, wait, soft_timeout_ms, fresh, output_schema } = args;
    checkRoomForWork(engine.home);
    const found = await findRecipient(engine, caller, args);
    if (isWriter(found.setup)) refuseReadOnly(caller, `give work to "${found.alias}", which can write`);
    if (mode === 'steer' && (fresh || output_schema || args.checks?.length)) {
      throw new SquadError(
        'validation_error',
        'A steer joins the running turn, so it takes neither fresh, a schema nor checks.',
        'Queue the message, or interrupt.',
      );
    }
    const target = await recallAuthor(engine, caller, found);
    const job = await acceptMessage(engine, caller, target, args, authorNotices(target));
    return wait ? awaitResult(engine, caller, job, waitOptionsOf(caller, soft_timeout_ms)) : describeJob(engine, job);
  },
});
