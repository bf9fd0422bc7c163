/** The entries of `notify`: who is told of what. */

import { basename } from 'node:path';
import { z } from 'zod';
import { digest, duration, flag, list } from '../base/index.ts';
import { command } from './command.ts';

/** The most urgent come first. */
export const NOTIFY_EVENTS = ['question', 'blocked', 'failed', 'review', 'paused', 'finished'] as const;
export type NotifyEvent = (typeof NOTIFY_EVENTS)[number];

const CHANNELS = ['desktop', 'webhook', 'ntfy', 'slack', 'command'] as const;
const SHORTEST_REMINDER_MS = 5000;

/** The messages leave the value out, since a URL is often all that opens its channel. */
export const webUrl = z
  .string()
  .trim()
  .refine((url) => /^https?:\/\/\S+$/i.test(url) && URL.canParse(url), {
    error: 'takes a URL that begins with https:// or http://',
    abort: true,
  });

export const receiverSetting = z
  .object({
    desktop: flag.optional(),
    webhook: webUrl.optional(),
    ntfy: webUrl
      .refine((url) => /\/[\w-]{1,64}\/?$/.test(new URL(url).pathname), 'must end with the topic, as in /my-topic')
      .optional(),
    slack: webUrl.optional(),
    command: command.optional(),
    secret_env: z
      .string()
      .trim()
      .overwrite((name) => name.replace(/^\$\{?(\w+)\}?$/, '$1'))
      .regex(/^(?!whsec_|tk_)[A-Za-z_]\w*$/, 'takes the name of a variable, and not the secret itself')
      .optional(),
    on: list(z.string().toLowerCase().pipe(z.enum(NOTIFY_EVENTS))).optional(),
    remind: duration.refine((ms) => ms === 0 || ms >= SHORTEST_REMINDER_MS, 'must be at least 5s').optional(),
  })
  .refine(
    (entry) => CHANNELS.filter((channel) => entry[channel] !== undefined).length === 1,
    `takes one of ${CHANNELS.join(', ')}. Give each an entry of its own, beginning with "- "`,
  );
type ReceiverSetting = z.output<typeof receiverSetting>;

export type Receiver = {
  /** Stands for it in the store, which must not hold its URL. */
  id: string;
  /** What messages call it, such as "the webhook at example.com". */
  name: string;
  on: readonly NotifyEvent[];
  remind?: number;
  secret_env?: string;
} & (
  | { channel: 'desktop' }
  | { channel: 'webhook' | 'ntfy' | 'slack'; url: string }
  | { channel: 'command'; command: string[] }
);

/** Entries that name the same place are one receiver, which is told all that any of them asks for. */
export function receiversIn(entries: ReceiverSetting[]): Receiver[] {
  const receivers = new Map<string, Receiver>();
  for (const entry of entries) {
    const place = placeOf(entry);
    if (!place) continue;
    const id = digest(JSON.stringify(place), 16);
    const { on = [], remind, secret_env } = receivers.get(id) ?? {};
    receivers.set(id, {
      ...place,
      id,
      on: [...on, ...(entry.on ?? NOTIFY_EVENTS)],
      remind: entry.remind || remind,
      secret_env: entry.secret_env ?? secret_env,
    });
  }
  return [...receivers.values()];
}

function placeOf(entry: ReceiverSetting) {
  const { desktop, command } = entry;
  if (desktop) return { channel: 'desktop', name: 'the desktop' } as const;
  if (command) return { channel: 'command', name: `the command ${basename(command[0] ?? '')}`, command } as const;
  for (const channel of ['webhook', 'ntfy', 'slack'] as const) {
    const url = entry[channel];
    const label = { webhook: 'the webhook', ntfy: 'ntfy', slack: 'Slack' }[channel];
    if (url) return { channel, name: `${label} at ${new URL(url).host}`, url };
  }
  return undefined;
}
