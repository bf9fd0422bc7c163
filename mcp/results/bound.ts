import { artifactOfReply, postArtifact } from '../../engine/core/artifacts.ts';
import type { Engine } from '../../engine/core/engine.ts';
import type { Caller } from '../../engine/model/caller.ts';
import { type Fields, RESULT_BYTES } from './envelope.ts';
import { shrink } from './shrink.ts';

/** The value as it fits a result. Whatever is cut from it can be read from an artifact that it names. */
export async function bounded(engine: Engine, caller: Caller, whole: Fields, bytes = RESULT_BYTES): Promise<Fields> {
  const { value, cutReplies, cutOther } = shrink(whole, bytes);
  for (const result of cutReplies) result.artifact_id = await artifactOfReply(engine, String(result.job_id));
  if (cutOther) {
    const cutIds = new Map(cutReplies.map(({ job_id, artifact_id }) => [job_id, artifact_id]));
    // A long reply has an artifact of its own, and is not stored again.
    const content = JSON.stringify(whole, (_name, inner) =>
      cutIds.has(inner?.job_id) && inner.reply
        ? { ...inner, reply: '', truncated: true, artifact_id: cutIds.get(inner.job_id) }
        : inner,
    );
    value.full_result_artifact_id = (await postArtifact(engine, caller, { kind: 'result', content })).artifact_id;
  }
  return value;
}
