/** Puts facts into words, without their secrets, and several into one notification. */

import { basename } from 'node:path';
import { hideSecrets } from '../../adapters/secrets/hide.ts';
import { plain } from '../../adapters/text/plain.ts';
import { oneLine, preview } from '../../adapters/text/text.ts';
import { formatDuration, type Home, iso, stepTo, textInWords, type Wording } from '../base/index.ts';
import {
  type Config,
  NOTIFY_EVENTS,
  readCallerEnvironment,
  readWebRecord,
  receiverEnvironment,
} from '../config/index.ts';
import type { Notification, NotificationItem } from '../model/index.ts';
import type { Fact } from './facts.ts';

const TITLE_CHARS = 200;
/** Of each quote and each sentence. A whole text then fits the 4,096 bytes of ntfy, in most scripts. */
const PART_CHARS = 1000;
const BRIEF_CHARS = 150;
/** How many of a burst's parts its text names. They are given whole, and not in brief, while the text is within the length. */
const NAMED = 10;
const BURST_CHARS = 2500;

export interface Voice {
  home: Home;
  config: Config;
  wording: Wording;
}

/** Where the links of notifications begin. The server of `squad web` may listen elsewhere than the config says. */
export function linkBase(home: Home, { server }: Config): string {
  const { host, port } = readWebRecord(home) ?? server;
  // A browser is signed in to one name of a host, so these are the names that `squad web` prints.
  const name = { '0.0.0.0': '127.0.0.1', '::': '[::1]' }[host] ?? host.replace(/^[^[].*:.*/, '[$&]');
  return server.public_url?.replace(/\/+$/, '') ?? `http://${name}:${port}`;
}

export function itemOf(fact: Fact, { home, config, wording }: Voice): NotificationItem {
  const { type, title, subject = '', quotes, says, repository, path, fields, owner, secrets } = fact;
  const env = { ...readCallerEnvironment(home, owner), ...secrets };
  // Under a name that marks it as a secret, whatever the user has called it.
  for (const [index, { secret_env = '' }] of config.notify.entries())
    env[`NOTIFY_SECRET_${index + 1}`] = receiverEnvironment(home, { secret_env })[secret_env] ?? '';
  // Secrets are hidden before any cut, since half of one is not recognised.
  const safe = (text: string, chars: number) => preview(plain(hideSecrets(text, env)).trim(), chars);
  const parts = [...quotes, ...says.map((sentence) => textInWords(sentence, wording))];
  return {
    type,
    title: oneLine(safe(`${basename(repository)}: ${title}`, PART_CHARS), TITLE_CHARS),
    text: [safe(subject, BRIEF_CHARS), ...parts.map((part) => safe(part, PART_CHARS))].filter(Boolean).join('\n'),
    url: linkBase(home, config) + path,
    project: repository,
    ...fields,
    options: fields.options?.map(({ id, label }) => ({ id: safe(id, PART_CHARS), label: safe(label, BRIEF_CHARS) })),
  };
}

export function asReminder(item: NotificationItem, waitedMs: number): NotificationItem {
  return { ...item, title: `${item.title} (unanswered for ${formatDuration(waitedMs)})` };
}

/** One notification for all the items. Its type and ids are those of the most urgent, and several link to the inbox at `base`. */
export function notificationOf(items: NotificationItem[], at: number, wording: Wording, base: string): Notification {
  const urgency = ({ type }: NotificationItem) => NOTIFY_EVENTS.indexOf(type);
  const sorted = items.toSorted((a, b) => urgency(a) - urgency(b));
  const [{ type, ...first }, ...rest] = sorted as [NotificationItem, ...NotificationItem[]];
  if (rest.length === 0) return { type, timestamp: iso(at), data: first };
  let text = first.text;
  for (const part of rest.slice(0, NAMED - 1))
    text += `\n\n${part.title}\n${text.length + part.text.length <= BURST_CHARS ? part.text : inBrief(part.text)}`;
  const more = items.length > NAMED ? `And ${items.length - NAMED} more. ` : '';
  text += textInWords(`\n\n${more}See ${stepTo('inbox', { all: true })}.`, wording);
  return {
    type,
    timestamp: iso(at),
    data: { ...first, title: `${first.title}, and ${rest.length} more`, text, url: `${base}/`, items: sorted },
  };
}

/** A text's last line has what to do, and stays whole. */
function inBrief(text: string): string {
  const lines = text.split('\n');
  return [oneLine(lines.slice(0, -1).join(' '), BRIEF_CHARS), lines.at(-1)].filter(Boolean).join('\n');
}
