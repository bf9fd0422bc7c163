import { types } from 'node:util';
import { MAX_RESULT_CHARS } from '../../../engine/base/index.ts';

/** Refuses what JSON would turn into an empty object, as well as what is too large. */
export function storableJson(value: unknown, what: string): string | undefined {
  const json = JSON.stringify(value, (key, part: unknown) => {
    const kind = types.isMap(part)
      ? 'a Map'
      : types.isSet(part)
        ? 'a Set'
        : types.isPromise(part) && 'a promise that was not awaited';
    if (kind) throw new TypeError(`${what} has ${kind}${key && ` in "${key}"`}, which JSON cannot hold.`);
    return part;
  });
  if (json === undefined || json.length <= MAX_RESULT_CHARS) return json;
  const sizes = `${json.length.toLocaleString('en')} characters as JSON; the limit is ${MAX_RESULT_CHARS.toLocaleString('en')}`;
  throw new RangeError(`${what} has ${sizes}. Write it to a file, and give the path.`);
}
