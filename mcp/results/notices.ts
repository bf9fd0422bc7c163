import type { Squad } from '../../client/index.ts';
import { isMap } from '../../engine/base/index.ts';
import type { ToolAnswer } from './answer.ts';
import { type Fields, fits, RESULT_BYTES } from './envelope.ts';

const NOTICES_BYTES = 9000;

/**
 * Gives an answer's value with what the main agent has not yet been told of its other jobs. `awaited` are those that
 * its other calls wait for, or that its tasks follow.
 */
export async function withNotices(
  squad: Squad,
  args: unknown,
  { value, jobs = [] }: ToolAnswer,
  awaited: string[],
): Promise<Fields> {
  // A page cannot be cut to make room without losing its place, so the notices wait for the next result.
  if ('next_offset' in value && !fits(value, RESULT_BYTES - NOTICES_BYTES)) return value;
  const sessions = [args, value, ...jobs].flatMap((fields) =>
    isMap(fields) && typeof fields.session_id === 'string' ? fields.session_id : [],
  );
  const shown = jobs.filter(({ status }) => status !== 'running').map(({ job_id }) => job_id);
  // The call has done its work, so a failure here must not look like a refusal. The notices keep for the next one.
  const { notices } = await squad.notices.take({ sessions, shown, awaited }).catch(() => ({ notices: [] }));
  return addNotices(value, notices);
}

export function addNotices(value: Fields, notices: string[]): Fields {
  return notices.length > 0 ? { ...value, notices: [...((value.notices as string[]) ?? []), ...notices] } : value;
}
