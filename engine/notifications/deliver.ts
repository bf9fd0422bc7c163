/** Hands a notification to its receiver, and keeps track of the receivers that fail. */

import { plain } from '../../adapters/text/plain.ts';
import { oneLine } from '../../adapters/text/text.ts';
import { type Home, iso, messageOf, newId } from '../base/index.ts';
import {
  type Config,
  loadHomeConfig,
  type Receiver,
  receiverEnvironment,
  receiversIn,
  receiversOf,
  secretFault,
} from '../config/index.ts';
import type { Engine } from '../core/index.ts';
import type { Delivery, Notification } from '../model/index.ts';
import { keys } from '../store/index.ts';
import { linkBase } from './compose.ts';

/** Throws if the receiver did not take it. One that has left the config gets nothing more. */
export async function deliver(engine: Engine, config: Config, delivery: Delivery): Promise<void> {
  const receiver = receiversOf(engine.home, config).find(({ id }) => id === delivery.receiver);
  const cause = receiver && (await tryReceiver(engine, config, receiver, delivery));
  if (cause) throw new Error(cause);
}

/** Gives the cause if it fails. */
async function tryReceiver(engine: Engine, config: Config, receiver: Receiver, delivery: Delivery) {
  const { home, ports } = engine;
  const env = receiverEnvironment(home, receiver);
  const hasLinks = config.server.public_url !== undefined;
  const cause =
    secretFault(receiver, env) ??
    (await ports.notify({ receiver, env, delivery, hasLinks, cwd: home.root }).then(
      () => undefined,
      (error) => oneLine(plain(messageOf(error)), 300),
    ));
  await noteTrouble(engine, receiver, cause);
  return cause;
}

function noteTrouble(engine: Engine, { id, name }: Receiver, cause?: string): Promise<void> {
  return engine.transact(async (tx) => {
    const { [id]: before, ...others } = (await tx.read(keys.troubles(engine.host))) ?? {};
    if (cause)
      tx.write(keys.troubles(engine.host), { ...others, [id]: { name, since: before?.since ?? tx.now, cause } });
    else if (before) tx.write(keys.troubles(engine.host), others);
  });
}

/** Sends every receiver a message now, once, and gives what came of each. */
export function testReceivers(engine: Engine, config: Config, project: string) {
  const text = 'If you can read this, Squad can reach you here.';
  const data = { title: 'Squad: a test', text, url: `${linkBase(engine.home, config)}/`, project };
  const body: Notification = { type: 'test', timestamp: iso(engine.now()), data };
  return Promise.all(
    receiversOf(engine.home, config).map(async (receiver) => {
      const reason = await tryReceiver(engine, config, receiver, { id: newId('ntf'), receiver: receiver.id, body });
      return { channel: receiver.channel, receiver: receiver.name, ok: !reason, reason };
    }),
  );
}

/** The receivers of this host whose latest try failed, and that its config still has. */
export async function failingReceivers({ store, host, home }: Engine) {
  const troubles = Object.entries((await store.read(keys.troubles(host))) ?? {});
  return troubles
    .filter(([id]) => isConfigured(home, id))
    .map(([, { name, since, cause }]) => ({ receiver: name, since: iso(since), reason: cause }));
}

function isConfigured(home: Home, id: string): boolean {
  try {
    return receiversIn(loadHomeConfig(home, {}).notify).some((receiver) => receiver.id === id);
  } catch {
    // The workers go on with the last config that they could read.
    return true;
  }
}
