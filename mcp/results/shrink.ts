/** Makes any value fit a result. The longest texts give way first, and lists only when that is not enough. */

import { head, preview } from '../../adapters/text/text.ts';
import { isMap } from '../../engine/base/index.ts';
import { type Fields, fits, largest, RESULT_BYTES } from './envelope.ts';

/** The shortest that a text is cut to. No id is longer, an option's included, so none is ever cut. */
const MIN_TEXT_CHARS = 200;
/** A placeholder that keeps the room for an artifact's id until there is one. */
const ID_TO_COME = 'art_'.padEnd(40, '0');
const READ_ON = 'For the rest of the reply, call get_artifact with artifact_id, and next_offset as offset.';

interface Limits {
  chars: number;
  items: number;
}

export interface Shrunk {
  value: Fields;
  fits: boolean;
  /** The jobs inside `value` whose reply was cut. Each needs its `artifact_id`. */
  cutReplies: Fields[];
  /** Something else was cut, so `value` needs its `full_result_artifact_id`. */
  cutOther: boolean;
}

export function shrink(value: Fields, bytes = RESULT_BYTES): Shrunk {
  const at = (chars: number, items: number) => cut(value, { chars, items }, bytes);
  const whole = at(bytes, bytes);
  if (whole.fits) return whole;
  const items = largest(1, bytes, (items) => at(MIN_TEXT_CHARS, items).fits);
  const chars = largest(MIN_TEXT_CHARS, bytes, (chars) => at(chars, items).fits);
  return at(chars, items);
}

function cut(whole: Fields, { chars, items }: Limits, bytes: number): Shrunk {
  const cutReplies: Fields[] = [];
  let cutOther = false;

  function visit(value: unknown): unknown {
    if (typeof value === 'string') {
      cutOther ||= value.length > chars;
      return preview(value, chars);
    }
    if (!Array.isArray(value)) return isMap(value) ? visitFields(value) : value;
    cutOther ||= value.length > items;
    return value.slice(0, items).map(visit);
  }

  function visitFields(fields: Fields): Fields {
    const kept: Fields = {};
    for (const [name, value] of Object.entries(fields)) {
      if (name === 'reply' && fields.job_id && typeof value === 'string' && value.length > chars) {
        const reply = head(value, chars);
        Object.assign(kept, { reply, truncated: true, artifact_id: ID_TO_COME, next_offset: reply.length });
        if (fields === whole && fields.status === 'completed') kept.next = READ_ON;
        cutReplies.push(kept);
      } else kept[name] = visit(value);
      if (Array.isArray(value) && value.length > items) kept[`${name}_left_out`] = value.length - items;
    }
    return kept;
  }

  const value = visitFields(whole);
  if (cutOther) value.full_result_artifact_id = ID_TO_COME;
  return { value, fits: fits(value, bytes), cutReplies, cutOther };
}
