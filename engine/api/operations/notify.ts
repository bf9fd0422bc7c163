import { z } from 'zod';
import { repositoryOf } from '../../base/index.ts';
import { loadHomeConfig } from '../../config/index.ts';
import { testReceivers } from '../../notifications/index.ts';
import { noSubagent } from '../definition/access.ts';
import { operation } from '../definition/operation.ts';

export const testNotifications = operation({
  summary: "Send each of this host's receivers of notifications a test message",
  route: 'POST /v1/notify/test',
  effect: 'acts',
  access: noSubagent('send notifications'),
  input: z.object({}),
  output: z.object({
    receivers: z.array(
      z.object({ channel: z.string(), receiver: z.string(), ok: z.boolean(), reason: z.string().optional() }),
    ),
  }),
  run: async (engine, { cwd, env }) => ({
    receivers: await testReceivers(engine, loadHomeConfig(engine.home, env), repositoryOf(cwd)),
  }),
});
