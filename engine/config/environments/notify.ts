/** What notifications need of the user's shell: the way to the desktop, and the receivers' secrets. It is a private file. */

import { z } from 'zod';
import { locate } from '../../../adapters/process/locate.ts';
import { type Environment, type Home, readOwnJson, stepTo, writePrivateFile } from '../../base/index.ts';
import { type Receiver, receiversIn } from '../receivers.ts';
import type { Config } from '../schema.ts';
import { readEnvironment } from './files.ts';

type Variables = Record<string, string>;

const OF_THE_DESKTOP = ['DISPLAY', 'WAYLAND_DISPLAY', 'DBUS_SESSION_BUS_ADDRESS'];

/** A session bus alone is no desktop: a login over SSH has one too. */
const hasDesktop = (env: Environment) => Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);
const fileOf = (home: Home) => home.path('notify.json');

/** What this shell lacks stays as it was, so that a `squad up` over SSH takes nothing away. */
export function saveNotifyEnvironment(home: Home, { notify }: Config, env: Environment): void {
  const before = readOwnJson<Variables>(fileOf(home)) ?? {};
  const names = [...OF_THE_DESKTOP, ...notify.flatMap(({ secret_env }) => secret_env ?? [])];
  const kept = Object.fromEntries(names.map((name) => [name, env[name] || before[name]]));
  writePrivateFile(fileOf(home), JSON.stringify(kept));
}

/** Learns the way to the desktop from any caller that has one, if none is known yet. */
export function learnDesktop(home: Home, env: Environment): void {
  if (!hasDesktop(env)) return;
  const before = readOwnJson<Variables>(fileOf(home)) ?? {};
  if (hasDesktop(before)) return;
  const found = Object.fromEntries(OF_THE_DESKTOP.map((name) => [name, env[name]]));
  try {
    writePrivateFile(fileOf(home), JSON.stringify({ ...before, ...found }));
  } catch {
    // A subagent may not write the home, and its call must not fail for that.
  }
}

/** The host's environment, with this receiver's secret and no other's. */
export function receiverEnvironment(home: Home, { secret_env }: Pick<Receiver, 'secret_env'>): Variables {
  const kept = Object.entries(readOwnJson<Variables>(fileOf(home)) ?? {});
  const own = kept.filter(([name]) => name === secret_env || OF_THE_DESKTOP.includes(name));
  return { ...readEnvironment(home), ...Object.fromEntries(own) };
}

/** The program that shows a notification on this machine's desktop, if it has one. */
export function desktopProgram(env: Variables, platform = process.platform): string | undefined {
  if (platform === 'darwin') return locate('osascript', env.PATH);
  return hasDesktop(env) ? locate('notify-send', env.PATH) : undefined;
}

/** The receivers of the config, without the desktop where there is none. */
export function receiversOf(home: Home, { notify }: Config): Receiver[] {
  return receiversIn(notify).filter(
    (receiver) => receiver.channel !== 'desktop' || desktopProgram(receiverEnvironment(home, receiver)),
  );
}

/** Says why a receiver's secret cannot be used, if that is so. */
export function secretFault({ channel, secret_env }: Receiver, env: Variables): string | undefined {
  if (!secret_env) return undefined;
  const secret = env[secret_env]?.trim();
  if (!secret) return `${secret_env} is not set. Export it, and run ${stepTo('up')}`;
  if (
    channel !== 'webhook' ||
    z
      .base64()
      .min(1)
      .safeParse(secret.replace(/^whsec_/, '')).success
  )
    return undefined;
  return `${secret_env} is not in base64, as a webhook's secret must be. \`openssl rand -base64 32\` makes one. Export it, and run ${stepTo('up')}`;
}
