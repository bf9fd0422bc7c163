/** Turns the tasks of a batch into one entry for each job, and words the refusal of one. */

import { oneLine } from '../../../adapters/text/text.ts';
import { MAX_BATCH_TASKS, SquadError } from '../../base/index.ts';

const QUOTED_CHARS = 40;

interface BatchTask {
  task: string;
  cli?: string;
  alias?: string;
  session_id?: string;
  idempotency_key?: string;
}

/** One job of a batch. */
export interface BatchEntry<Args extends BatchTask = BatchTask> {
  /** The place of its task in the caller's list, from 1. The copies that `count` makes share it. */
  number: number;
  args: Args;
}

/**
 * Repeats each task `count` times. An alias or a key that several then share is numbered: `try-1`, `try-2`. With
 * `numbersAll`, so is one that stands alone.
 */
export function expandBatch<Args extends BatchTask>(tasks: (Args & { count: number })[], numbersAll = false) {
  const repeated = tasks.flatMap(({ count, ...args }, index) =>
    Array.from({ length: count }, () => ({ number: index + 1, args })),
  );
  if (repeated.length > MAX_BATCH_TASKS) {
    throw new SquadError(
      'input_too_large',
      `The batch has ${repeated.length} tasks; it takes 1 to ${MAX_BATCH_TASKS}.`,
      'Change the counts, or split it.',
    );
  }
  const entries = repeated.map((entry) => {
    const numbered = (field: 'alias' | 'idempotency_key') => {
      const name = entry.args[field];
      const namesakes = repeated.filter(({ args }) => args[field] === name);
      return name && (numbersAll || namesakes.length > 1) ? `${name}-${namesakes.indexOf(entry) + 1}` : name;
    };
    const args = { ...entry.args, alias: numbered('alias'), idempotency_key: numbered('idempotency_key') };
    return { number: entry.number, args };
  });
  for (const [index, entry] of entries.entries()) checkDistinct(entry, entries.slice(0, index));
  return entries;
}

/** Refuses an alias or key that an earlier entry has. Numbering can produce a name that another task asked for. */
function checkDistinct(entry: BatchEntry, earlier: BatchEntry[]): void {
  const { alias, session_id, idempotency_key: key } = entry.args;
  for (const { number, args } of earlier) {
    if (alias && args.alias === alias && args.session_id === session_id) {
      const message = `Task ${number} has the alias "${alias}" too.`;
      throw batchRefusal(entry, new SquadError('alias_in_use', message, 'Pick another alias.'));
    }
    if (key !== undefined && args.idempotency_key === key) {
      const message = `Task ${number} has the key "${key}" too.`;
      throw batchRefusal(entry, new SquadError('idempotency_conflict', message, 'Pick another key.'));
    }
  }
}

/** Names the task in a refusal, and keeps its code and hint. Any other error is not that task's, and stays as it is. */
export function batchRefusal({ number, args }: BatchEntry, error: unknown): unknown {
  if (!(error instanceof SquadError)) return error;
  const name = [args.cli, `"${args.alias ?? oneLine(args.task, QUOTED_CHARS)}"`].filter(Boolean).join(', ');
  const message = `Task ${number} (${name}) was refused, so none of the batch was accepted. ${error.message}`;
  return new SquadError(error.code, message, error.hint, error.kind);
}
