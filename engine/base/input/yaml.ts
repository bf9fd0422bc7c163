/** Reads a user's YAML file against a zod schema, and names the line of each fault. */
import { YAMLException } from 'js-yaml';
import type { z } from 'zod';
import { oneLine } from '../../../adapters/text/text.ts';
import { AS_TYPED, loadYaml } from '../../../adapters/text/yaml.ts';
import { type ErrorCode, SquadError } from '../errors.ts';
import { type Fault, matchKey, type Path } from './conform.ts';
import { restoreProse } from './prose.ts';
import { tooLarge } from './text.ts';
import { listFaults, validate } from './validate.ts';
import { Outline } from './yaml-outline.ts';

export const MAX_YAML_BYTES = 1024 * 1024;

const SYNTAX_HINT =
  'Check the indentation, quotes and brackets there. Put quotes around a value that contains ": " or starts with * or @, and remove a --- line that starts a second document.';

export interface YamlSource {
  /** The file's path, or whatever else names the text in a message. */
  name: string;
  code: ErrorCode;
  /** The keys whose values are sentences, which may contain `: ` and `#12` without quotes. */
  prose?: string[];
}

export interface Yaml<Value> {
  value: Value;
  /** Makes an error with file and line, for faults that the schema cannot find. */
  refusal(faults: Fault[]): SquadError;
}

/** Parses and validates YAML or JSON. An empty text counts as a map with no keys. */
export function parseYaml<Schema extends z.ZodType>(
  given: string,
  schema: Schema,
  { name, code, prose = [] }: YamlSource,
): Yaml<z.output<Schema>> {
  if (Buffer.byteLength(given) > MAX_YAML_BYTES) throw tooLarge(name, MAX_YAML_BYTES);
  const text = normalized(given);
  const outline = new Outline((map) => restoreProse(map, text, prose));
  let root: unknown;
  try {
    root = loadYaml(text, { listener: outline.listener });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const place = error.mark ? `${name}:${error.mark.line + 1}` : name;
    if (!/^[\w ]+ exceeded /.test(error.reason))
      throw new SquadError(code, `${place}: not valid YAML: ${oneLine(error.reason, 200)}.`, SYNTAX_HINT);
    throw new SquadError(
      'input_too_large',
      `${place}: ${error.reason}.`,
      'Check that it is the right file, or split it.',
    );
  }

  function place(path: Path): string {
    const offsets = follow(root, path).steps.map(([collection, key]) => outline.offsetOf(collection, key));
    return `${name}:${text.slice(0, offsets.findLast((offset) => offset !== undefined) ?? 0).split('\n').length}: `;
  }
  const refusal = (faults: Fault[]) =>
    new SquadError(code, listFaults(faults, place), `Correct ${name} and try again.`);

  let asTyped: unknown;
  const result = validate(schema, root ?? {}, {
    written(path) {
      asTyped ??= loadYaml(text, { schema: AS_TYPED, json: true });
      const { value } = follow(asTyped, path);
      return typeof value === 'string' && typeof follow(root, path).value !== 'string' ? value : undefined;
    },
  });
  if (result.faults) throw refusal(result.faults);
  return { value: result.value, refusal };
}

/** Undoes what copying from a page or a chat adds, a code fence and no-break spaces, and keeps the line numbers. */
function normalized(text: string): string {
  return text
    .replace(/^\ufeff/, '')
    .replace(/\r\n?/g, '\n')
    .replace(/^(\s*)```\w* *(\n.*\n)```\s*$/s, '$1$2')
    .replace(/^[ \u00a0]*(?:-[ \u00a0]+)?(?:[\w-]+:[ \u00a0]*)?/gm, (start) => start.replaceAll('\u00a0', ' '));
}

/** Follows a path, however its keys were spelt. Gives the value at its end, and each collection and key on the way. */
function follow(root: unknown, path: Path): { value: unknown; steps: [object, string][] } {
  const steps: [object, string][] = [];
  let value = root;
  for (const step of path) {
    // One value may stand for a list of it.
    if (step === 0 && !Array.isArray(value)) continue;
    if (!(value instanceof Object)) return { value: undefined, steps };
    const key = Object.hasOwn(value, step) ? String(step) : (matchKey(String(step), Object.keys(value)) ?? '');
    steps.push([value, key]);
    value = Reflect.get(value, key);
  }
  return { value, steps };
}
