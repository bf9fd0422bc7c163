/** Sends a notification over its channel, once. */

import { readFileSync } from 'node:fs';
import { STATUS_CODES } from 'node:http';
import { unescape as decode } from 'node:querystring';
import { rootCertificates } from 'node:tls';
import { EnvHttpProxyAgent, request } from 'undici';
import { formatDuration, messageOf } from '../../engine/base/index.ts';
import { desktopProgram } from '../../engine/config/index.ts';
import type { Dispatch } from '../../engine/model/index.ts';
import { runTool } from '../tools/run-tool.ts';
import { desktopArguments, ntfyPost, type Post, slackPost, webhookPost } from './formats.ts';

const TIMEOUT_MS = 20_000;

export async function send({ receiver, delivery, env, cwd, hasLinks }: Dispatch): Promise<void> {
  const options = { env, cwd, timeout: TIMEOUT_MS };
  if (receiver.channel === 'desktop') {
    await runTool(desktopProgram(env) ?? '', desktopArguments(delivery.body), options);
  } else if (receiver.channel === 'command') {
    const [program = '', ...args] = receiver.command;
    const input = `${JSON.stringify({ id: delivery.id, ...delivery.body })}\n`;
    await runTool(program, args, { ...options, input });
  } else {
    const url = new URL(receiver.url);
    const secret = receiver.secret_env && env[receiver.secret_env]?.trim();
    if (receiver.channel === 'webhook') await post(webhookPost(url, delivery, secret, Date.now()), env);
    else if (receiver.channel === 'ntfy') await post(ntfyPost(url, delivery, secret, hasLinks), env);
    else await post(slackPost(url, delivery, hasLinks), env);
  }
}

/** It follows no redirect, and its errors quote nothing that the receiver says, which may repeat the URL. */
async function post({ url, headers, body }: Post, env: Record<string, string>): Promise<void> {
  const login = url.username || url.password ? decode(`${url.username}:${url.password}`) : undefined;
  const ca = env.NODE_EXTRA_CA_CERTS ? [...rootCertificates, readFileSync(env.NODE_EXTRA_CA_CERTS, 'utf8')] : undefined;
  // A worker's own environment is empty, so the way to the network comes from the host's.
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: env.http_proxy ?? env.HTTP_PROXY,
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY,
    noProxy: `localhost,127.0.0.1,[::1],${env.no_proxy ?? env.NO_PROXY ?? ''}`.replace(/.*,\*$/, '*'),
    connect: { ca },
    requestTls: { ca },
  });
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const { statusCode, body: answer } = await request(url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        'user-agent': 'Squad',
        ...(login && { authorization: `Basic ${Buffer.from(login).toString('base64')}` }),
        ...headers,
      },
      body,
      dispatcher,
      signal,
    });
    await answer.dump();
    if (statusCode >= 300) throw new Error(`it answered ${statusCode} ${STATUS_CODES[statusCode] ?? ''}`);
  } catch (error) {
    if (signal.aborted) throw new Error(`it did not answer within ${formatDuration(TIMEOUT_MS)}`);
    // With several addresses, the error has a code and no message.
    throw new Error(messageOf(error) || String((error as NodeJS.ErrnoException).code));
  } finally {
    await dispatcher.destroy();
  }
}
