import { type Document, isMap, isScalar, isSeq, LineCounter, type Pair } from 'yaml';
import type { z } from 'zod';
import { type ErrorCode, messageOf, SquadError } from '../errors.ts';
import { type Fault, matchKey, type Path } from './conform.ts';
import { restoreProse } from './prose.ts';
import { tooLarge } from './text.ts';
import { listFaults, validate } from './validate.ts';
import { keyName, offsetOf, readDocument, resolved, YamlError } from './yaml-document.ts';

export const MAX_YAML_BYTES = 1024 * 1024;

export interface YamlSource {
  /** The file's path, or whatever else names the text in a message. */
  name: string;
  code: ErrorCode;
  /** The keys whose values are sentences. */
  prose?: string[];
}

export interface Yaml<Value> {
  value: Value;
  /** A refusal with file and line, for faults that only show beyond the schema. */
  refusal(faults: Fault[]): SquadError;
}

/** Parses and validates YAML (or JSON). An empty text counts as no keys. */
export function parseYaml<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
  source: YamlSource,
): Yaml<z.output<Schema>> {
  if (Buffer.byteLength(text) > MAX_YAML_BYTES) throw tooLarge(source.name, MAX_YAML_BYTES);
  const lineCounter = new LineCounter();
  const place = (offset: number) => `${source.name}:${lineCounter.linePos(offset).line}: `;
  const typed = asTyped(text);
  let document: Document;
  try {
    document = readDocument(typed, { lineCounter, merge: true });
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    const code = error.isOverLimit ? 'input_too_large' : source.code;
    throw new SquadError(code, `${place(error.offset)}${error.message}.`, error.hint);
  }
  if (source.prose) restoreProse(document, typed, source.prose);

  const refusal = (faults: Fault[]) =>
    new SquadError(
      source.code,
      listFaults(faults, (path) => place(locate(document, path).offset)),
      `Correct ${source.name} and try again.`,
    );
  const result = validate(schema, expand(document, source) ?? {}, {
    written(path) {
      const { node } = locate(document, path);
      const scalar = resolved(node);
      return isScalar(scalar) ? scalar.source : undefined;
    },
  });
  if (result.faults) throw refusal(result.faults);
  return { value: result.value, refusal };
}

/** Undoes what copying from a page or a chat adds, no-break spaces and a code fence, and keeps the line numbers. */
function asTyped(text: string): string {
  const plain = text
    .replace(/\r\n?/g, '\n')
    .replace(/^[ \u00a0]*(?:-[ \u00a0]+)?(?:[\w-]+:[ \u00a0]*)?/gm, (start) => start.replaceAll('\u00a0', ' '));
  const fenced = /^(\s*)```\w* *(\n.*\n)```$/s.exec(plain.trimEnd());
  return fenced ? `${fenced[1]}${fenced[2]}` : plain;
}

function expand(document: Document, source: YamlSource): unknown {
  try {
    return document.toJS({ maxAliasCount: -1 });
  } catch (error) {
    throw new SquadError(
      source.code,
      `${source.name}: its aliases cannot be expanded: ${messageOf(error)}.`,
      'Write the values out.',
    );
  }
}

/** The node at a path, however its keys were spelt, and where the deepest part of the path that exists begins. */
function locate(document: Document, path: Path): { node: unknown; offset: number } {
  let node: unknown = document.contents;
  let offset = offsetOf(node) ?? 0;
  for (const step of path) {
    node = resolved(node);
    if (isMap(node)) {
      const pair = findPair(node, String(step));
      offset = offsetOf(pair?.key) ?? offset;
      node = pair?.value;
    } else if (isSeq(node)) {
      node = node.items[Number(step)];
      offset = offsetOf(node) ?? offset;
    } else if (step !== 0) node = undefined;
  }
  return { node, offset };
}

/** Without it, a look-up for each key of a large map would take quadratic time. */
const pairsByName = new WeakMap<object, Map<string, Pair>>();

/** Looks in the maps that `<<` merges in as well. */
function findPair(given: unknown, name: string): Pair | undefined {
  const node = resolved(given);
  if (isSeq(node)) return node.items.map((item) => findPair(item, name)).find(Boolean);
  if (!isMap(node)) return undefined;
  const pairs = pairsByName.get(node) ?? new Map(node.items.map((pair) => [keyName(pair.key), pair]));
  pairsByName.set(node, pairs);
  const own = pairs.get(name) ?? pairs.get(matchKey(name, [...pairs.keys()]) ?? name);
  return own ?? findPair(pairs.get('<<')?.value, name);
}
