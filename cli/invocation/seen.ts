import type { HeldUp } from '../../engine/api/views/held-up.ts';
import { markSeen, type ShownJob } from '../../engine/core/seen.ts';
import { noteSeen } from '../../engine/core/shown.ts';
import { wasTaken } from '../terminal/streams.ts';
import type { Invocation } from './invocation.ts';

interface Printed {
  /** The inbox no longer lists their results as new. */
  jobs?: ShownJob[];
  /** The alias of whoever asks can now stand for these. */
  choices?: { choice_id?: string }[];
}

/** A row has room for one line, which is not enough to grant a permission or approve a plan on. */
export function questionsAmong(rows: HeldUp[]): HeldUp[] {
  return rows.filter(({ choice_kind }) => choice_kind === 'question');
}

/** Records what a command has just printed, unless its reader has left. */
export async function recordPrinted(invocation: Invocation, { jobs = [], choices = [] }: Printed): Promise<void> {
  if (!(await wasTaken(process.stdout))) return;
  const { engine, caller } = await invocation.connect();
  const choiceIds = choices.flatMap(({ choice_id }) => choice_id ?? []);
  await Promise.all([markSeen(engine, caller, jobs), noteSeen(engine, caller, choiceIds)]);
}
