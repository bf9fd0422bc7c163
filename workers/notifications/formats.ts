/** A notification as each channel takes it. In all of them, its text stays text. */

import { createHmac } from 'node:crypto';
import { withoutMiddle } from '../../engine/base/index.ts';
import type { Delivery, Notification } from '../../engine/model/index.ts';

export interface Post {
  url: URL;
  headers: Record<string, string>;
  body: string;
}

/** ntfy refuses a longer message. Its limit on the whole request is twice that. */
const NTFY_BYTES = 4096;

const withEntities = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Standard Webhooks. The time is that of this try, which is how a receiver tells a retry from a replay. */
export function webhookPost(url: URL, { id, body: content }: Delivery, secret: string | undefined, now: number): Post {
  const body = JSON.stringify(content);
  const timestamp = String(Math.floor(now / 1000));
  const headers: Post['headers'] = { 'webhook-id': id, 'webhook-timestamp': timestamp };
  if (secret) {
    const key = Buffer.from(secret.replace(/^whsec_/, ''), 'base64');
    headers['webhook-signature'] =
      `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')}`;
  }
  return { url, headers, body };
}

/** ntfy takes JSON at its root, so no text has to pass through a header. */
export function ntfyPost(topicUrl: URL, { id, body }: Delivery, token: string | undefined, hasLinks: boolean): Post {
  const url = new URL(topicUrl);
  const [, root = '/', topic] = /^(.*\/)([^/]+)\/?$/.exec(url.pathname) ?? [];
  url.pathname = root;
  const { title, text, url: link } = body.data;
  let message = text;
  // The end says what to do, so it is the middle that gives way.
  for (let chars = NTFY_BYTES; Buffer.byteLength(JSON.stringify(message)) > NTFY_BYTES; chars = Math.floor(chars * 0.8))
    message = withoutMiddle(text, chars);
  const priority = ['question', 'blocked', 'failed'].includes(body.type) ? 4 : 3;
  // A retry has the same sequence id, and takes the place of the first on a phone that has got both.
  const content = { topic, title, message, priority, sequence_id: id, click: hasLinks ? link : undefined };
  return { url, headers: token ? { authorization: `Bearer ${token}` } : {}, body: JSON.stringify(content) };
}

/** With these three characters escaped, no text is a mention or a link with another face. */
export function slackPost(url: URL, { body: { data } }: Delivery, hasLinks: boolean): Post {
  const text = withEntities([data.title, data.text, ...(hasLinks ? [data.url] : [])].join('\n'));
  return { url, headers: {}, body: JSON.stringify({ text, mrkdwn: false, unfurl_links: false, unfurl_media: false }) };
}

/** The arguments of `osascript` on macOS, and of `notify-send` elsewhere. */
export function desktopArguments({ type, data: { title, text } }: Notification, platform = process.platform): string[] {
  if (platform === 'darwin') {
    const script = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];
    return [...script.flatMap((line) => ['-e', line]), '--', title, text];
  }
  // A critical one stays on the screen until it is read. The body is markup, in which backslashes escape.
  const urgency = type === 'question' ? 'critical' : 'normal';
  return ['--app-name=Squad', `--urgency=${urgency}`, '--', title, withEntities(text).replaceAll('\\', '\\\\')];
}
