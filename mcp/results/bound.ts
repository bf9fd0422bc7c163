import type { Squad } from '../../client/index.ts';
import { type Fields, RESULT_BYTES } from './envelope.ts';
import { shrink } from './shrink.ts';

/** Cuts a value to fit a result. Whatever is cut can be read from an artifact that the result names. */
export async function bounded(squad: Squad, whole: Fields, bytes = RESULT_BYTES): Promise<Fields> {
  const { value, cutReplies, cutOther } = shrink(whole, bytes);
  for (const result of cutReplies) {
    // The job is read again, because the short form of a result lacks these fields.
    const { message_id = '', session_id, subagent_id } = await squad.jobs.show({ job_id: String(result.job_id) });
    const from = subagent_id ?? undefined;
    result.artifact_id = (await squad.artifacts.ofMessage({ message_id, session_id, from })).artifact_id;
  }
  if (cutOther) {
    const cutIds = new Map(cutReplies.map(({ job_id, artifact_id }) => [job_id, artifact_id]));
    // A long reply has an artifact of its own, and is not stored again.
    const content = JSON.stringify(whole, (_name, inner) =>
      cutIds.has(inner?.job_id) && inner.reply
        ? { ...inner, reply: '', truncated: true, artifact_id: cutIds.get(inner.job_id) }
        : inner,
    );
    value.full_result_artifact_id = (await squad.artifacts.post({ kind: 'result', content })).artifact_id;
  }
  return value;
}
