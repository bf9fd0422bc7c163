/** Hands notices to the main agent that they are for: in a tool's result, or through a file that its hooks read. */

import { existsSync, rmSync } from 'node:fs';
import { writePrivateFile } from '../base/index.ts';
import { claimNotice, mirrorFile, sweepClaims } from '../config/index.ts';
import type { MainAgent, Notice, Recipient } from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { Engine } from './engine.ts';

const PER_RESULT = 8;

interface Held {
  session: string;
  subject: string;
  json: string;
  notice: Notice;
}

async function heldIn({ store }: Engine, recipientId: string, also: string[] = []): Promise<Held[]> {
  const heldFor = async (session: string) =>
    Object.entries(await store.fields(keys.notices(session))).map(([subject, json]) => ({
      session,
      subject,
      json,
      notice: JSON.parse(json) as Notice,
    }));
  const [own, ...named] = await Promise.all([
    store.members(keys.noticedSessions(recipientId)),
    ...[...new Set(also)].map(heldFor),
  ]);
  const others = await Promise.all(own.filter((session) => !also.includes(session)).map(heldFor));
  return [...named, ...others].flat().sort((a, b) => a.notice.at - b.notice.at);
}

export interface Taking {
  /** Sessions that the call is about. Their notices for a connection that has closed go to whoever works there now. */
  sessions: string[];
  /** Jobs whose outcome the caller is being given anyway. */
  shown: string[];
  /** Jobs that another call of the same agent waits for. */
  awaited: string[];
}

/** Takes the notices that are kept for a main agent, oldest first. Each is given only once. */
export async function takeNotices(
  engine: Engine,
  agent: MainAgent,
  { sessions, shown, awaited }: Taking,
): Promise<string[]> {
  const isMine = (to: Recipient) => to.id === agent.id || (to.host === engine.host && hasGone(to));
  const mine = (await heldIn(engine, agent.id, sessions)).filter(({ notice }) => isMine(notice.to));
  const needless = mine.filter(({ notice }) => shown.includes(notice.job_id ?? ''));
  const news = mine.filter((held) => !needless.includes(held) && !awaited.includes(held.notice.job_id ?? ''));
  const taken = news.slice(0, PER_RESULT);
  if (needless.length + taken.length === 0) return [];
  await Promise.all(
    [...needless, ...taken].map(({ session, subject, json, notice }) =>
      // A newer notice may have replaced it since it was read.
      engine.store.removeFieldIfSame(keys.notices(session), subject, json, keys.noticedSessions(notice.to.id), session),
    ),
  );
  if (existsSync(mirrorFile(engine.home, agent.id)))
    await engine.transact(async (tx) => tx.addMember(keys.unmirrored(engine.host), agent.id));
  const isFirstTold = ({ notice }: Held) => notice.to.pid !== undefined || claimNotice(engine.home, notice.id);
  // These are claimed even if there is no file yet, since a worker may be about to write one from an earlier read.
  needless.forEach(isFirstTold);
  const more =
    news.length > taken.length ? [`${news.length - taken.length} more notices come with your next calls.`] : [];
  return [...taken.filter(isFirstTold).map(({ notice }) => notice.text), ...more];
}

/** Whether the recipient's process has ended. Only an agent that is known by its connection has a pid to check. */
function hasGone({ pid }: Recipient): boolean {
  try {
    return pid !== undefined && !process.kill(pid, 0);
  } catch {
    return true;
  }
}

/** Brings the files of this host's main agents up to date. */
export async function mirrorNotices(engine: Engine): Promise<void> {
  const unmirrored = keys.unmirrored(engine.host);
  const noticesOf = async (id: string) =>
    JSON.stringify((await heldIn(engine, id)).map(({ notice }) => notice).filter(({ to }) => to.id === id && !to.pid));
  for (const id of await engine.store.members(unmirrored)) {
    const notices = await noticesOf(id);
    if (notices === '[]') rmSync(mirrorFile(engine.home, id), { force: true });
    else writePrivateFile(mirrorFile(engine.home, id), notices);
    // The mark goes only now, so a crash or a full disk leaves it. A notice that came meanwhile puts it back.
    await engine.transact(async (tx) => tx.removeMember(unmirrored, id));
    if ((await noticesOf(id)) !== notices) await engine.transact(async (tx) => tx.addMember(unmirrored, id));
  }
  sweepClaims(engine.home);
}
