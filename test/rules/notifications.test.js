/** When the user is told, and how each channel takes a notification. */
import { Webhook } from 'standardwebhooks';
import { describe, expect, test } from 'vitest';
import { COMMAND_WORDING } from '../../client/wording.ts';
import { notificationOf } from '../../engine/notifications/compose.ts';
import { afterWatcher, awaitedUntil, wasWatched } from '../../engine/notifications/rules.ts';
import { desktopArguments, ntfyPost, slackPost, webhookPost } from '../../workers/notifications/formats.ts';
import { HOOK_SECRET } from '../support/receiver.js';

test.each([
  ['question', false, [], false],
  ['question', true, [], true],
  ['question', false, [{ at: 99 }], false],
  ['task', false, [{ at: 99 }, { at: 100 }], true],
  ['end', false, [{ at: 200 }], false],
  ['end', true, [], true],
])('a %s at 100 that is seen: %s, with the looks %j, was watched: %s', (about, isSeen, watches, expected) => {
  expect(wasWatched({ about, at: 100 }, { isSeen, watches })).toBe(expected);
});

test('what was watched is told later only if it needs a person', () => {
  const later = (type, remind) => afterWatcher(type, 1000, { remind });
  expect(['question', 'blocked', 'review'].map((type) => later(type))).toEqual([601_000, 601_000, 601_000]);
  expect(['finished', 'failed', 'paused'].map((type) => later(type, 5000))).toEqual([undefined, undefined, undefined]);
  expect([later('question', 5000), later('question', 3_600_000), later('review', 5000)]).toEqual([
    6000, 601_000, 601_000,
  ]);
});

test('only a main agent whose wait ran out is expected back', () => {
  expect(awaitedUntil({ watches: [{ at: 5000 }] })).toBe(0);
  expect(awaitedUntil({ watches: [{ at: 5000, will_return: true }] })).toBe(35_000);
});

test('a burst leads with the most urgent, and shortens no command', () => {
  const item = (type, n) => ({
    type,
    title: `T${n}`,
    text: `${'q'.repeat(900)}\nRun \`squad do ${n}\`.`,
    job_id: `j${n}`,
  });
  const items = [...Array.from({ length: 11 }, (_, n) => item('finished', n)), item('question', 11)];
  const { type, data } = notificationOf(items, 0, COMMAND_WORDING, 'https://squad.example');
  expect(data.url).toBe('https://squad.example/');
  expect([type, data.title, data.job_id, data.items.length]).toEqual(['question', 'T11, and 11 more', 'j11', 12]);
  expect(data.text.match(/(?<=^Run `squad do )\d+(?=`\.$)/gm).map(Number)).toEqual([11, 0, 1, 2, 3, 4, 5, 6, 7, 8]);
  expect(data.text.match(/^q+…?$/gm).map(({ length }) => length)).toEqual([900, 900, ...Array(8).fill(150)]);
  expect(data.text).toMatch(/And 2 more\. See `squad inbox --all`\.$/);
});

describe('the channels', () => {
  const text = '<!channel> <https://evil.example|the docs> & *bold* C:\\new "quoted"\r\nX-Header: 1';
  const body = {
    type: 'question',
    timestamp: 't',
    data: { title: '-p: naïve asks', text, url: 'https://squad.example/j' },
  };
  const delivery = { id: 'ntf_1', body };
  const url = new URL('https://host.example/base/alerts?auth=x');

  test('a webhook passes the check of Standard Webhooks, and a changed one does not', () => {
    const post = webhookPost(url, delivery, HOOK_SECRET, Date.now());
    expect(new Webhook(HOOK_SECRET).verify(post.body, post.headers)).toEqual(body);
    expect(() => new Webhook(HOOK_SECRET).verify(post.body.replace('bold', 'bald'), post.headers)).toThrow();
  });

  test('ntfy gets JSON at its root, with no text in a header', () => {
    const post = ntfyPost(url, delivery, 'tk_1', true);
    expect([post.url.href, post.headers]).toEqual([
      'https://host.example/base/?auth=x',
      { authorization: 'Bearer tk_1' },
    ]);
    expect(JSON.parse(post.body)).toEqual({
      topic: 'alerts',
      title: body.data.title,
      message: text,
      priority: 4,
      sequence_id: 'ntf_1',
      click: body.data.url,
    });
  });

  test('a long message fits ntfy, and keeps its start and what to do', () => {
    const long = { ...body, data: { ...body.data, text: `Start ${'😀日本語'.repeat(900)} Answer so.` } };
    const { message, click } = JSON.parse(ntfyPost(url, { id: 'n', body: long }, undefined, false).body);
    expect(Buffer.byteLength(message)).toBeLessThanOrEqual(4096);
    expect([message.isWellFormed(), click]).toEqual([true, undefined]);
    expect(message).toMatch(/^Start .* Answer so\.$/s);
  });

  test('Slack gets no mention, link or formatting', () => {
    const sent = JSON.parse(slackPost(url, delivery, false).body);
    expect(sent).toMatchObject({ mrkdwn: false, unfurl_links: false });
    expect(sent.text).toContain('&lt;!channel&gt; &lt;https://evil.example|the docs&gt; &amp; *bold*');
  });

  test('on a desktop the text is an argument, and never markup, a flag or a script', () => {
    expect(desktopArguments(body, 'darwin').slice(-3)).toEqual(['--', body.data.title, text]);
    const [dashes, title, markup] = desktopArguments(body, 'linux').slice(-3);
    expect([dashes, title]).toEqual(['--', body.data.title]);
    expect(markup).toContain('&lt;https://evil.example|the docs&gt; &amp; *bold* C:\\\\new');
  });
});
