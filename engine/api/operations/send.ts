import { z } from 'zod';
import { checkRoomForWork } from '../../base/index.ts';
import { subagentRef } from '../../core/index.ts';
import { refuseReadOnly, waitOptionsOf } from '../../model/index.ts';
import { authorNotices, findRecipient, recallAuthor } from '../../plans/index.ts';
import { acceptMessage, checkMode, isWriter, messageOptions, turnOptions } from '../../turns/index.ts';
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
    ...messageOptions,
    wait: z.boolean().default(true),
    soft_timeout_ms: waitLimit,
    ...turnOptions,
  }),
  output: jobResult,
  run: async (engine, caller, args) => {
    const { wait, soft_timeout_ms } = args;
    checkRoomForWork(engine.home);
    const found = await findRecipient(engine, caller, args);
    if (isWriter(found.setup)) refuseReadOnly(caller, `give work to "${found.alias}", which can write`);
    checkMode(args);
    const target = await recallAuthor(engine, caller, found);
    const job = await acceptMessage(engine, caller, target, args, authorNotices(target));
    return wait ? awaitResult(engine, caller, job, waitOptionsOf(caller, soft_timeout_ms)) : describeJob(engine, job);
  },
});
