import { z } from 'zod';
import { checkRoomForWork } from '../base/disk.ts';
import { SquadError } from '../base/errors.ts';
import { checkDescendant } from '../core/family.ts';
import { subagentRef } from '../core/find-subagent.ts';
import { refuseReadOnly, waitOptionsOf } from '../model/caller.ts';
import { authorNotices, findRecipient, recallAuthor } from '../plans/author.ts';
import { acceptMessage } from '../turns/requests/send.ts';
import { turnOptions } from '../turns/requests/turn.ts';
import { isWriter } from '../turns/subagents/writers.ts';
import { operation } from './operation.ts';
import { describeJob } from './views/job.ts';
import { awaitResult } from './wait.ts';

const MODES = ['queue', 'steer', 'interrupt'] as const;

export const sendMessage = operation(
  z.object({
    ...subagentRef,
    message: z.string(),
    mode: z
      .enum(MODES)
      .default('queue')
      .describe('If it is busy: wait in line, join its running turn, or cancel that turn first'),
    wait: z.boolean().default(true),
    soft_timeout_ms: z.int().positive().default(30_000).describe('How long to wait for the result'),
    confirm: z.boolean().default(false).describe('Send although its context is full'),
    fresh: z.boolean().default(false).describe('Go on in a new conversation, from a summary'),
    ...turnOptions,
  }),
  async (engine, caller, args) => {
    const { mode, wait, soft_timeout_ms, fresh, output_schema } = args;
    checkRoomForWork(engine.home);
    const found = await findRecipient(engine, caller, args);
    checkDescendant(caller, found, 'send to');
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
);
