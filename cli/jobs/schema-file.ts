/** The file of `--schema`: JSON, also with comments, or YAML. */

import { findNodeAtLocation, type JSONPath, type ParseError, parse, parseTree } from 'jsonc-parser';
import { z } from 'zod';
import {
  checkJsonShape,
  type Fault,
  isMap,
  listFaults,
  MAX_YAML_BYTES,
  type Path,
  parseYaml,
  readJsonSchema,
  readTextFile,
  SquadError,
  type Yaml,
} from '../../engine/base/index.ts';

export function readSchema(path: string): Record<string, unknown> {
  const text = readTextFile(path, MAX_YAML_BYTES).replace(/\r\n?/g, '\n');
  if (!text.trim()) throw new SquadError('validation_error', `${path} is empty.`, 'Put a JSON Schema in it.');
  const { value, refusal } =
    asJson(text, path) ?? parseYaml(text, z.record(z.string(), z.unknown()), { name: path, code: 'validation_error' });
  const { schema, faults } = readJsonSchema(value);
  if (faults.length > 0) throw refusal(faults);
  return schema;
}

function asJson(text: string, name: string): Yaml<Record<string, unknown>> | undefined {
  if (!/^\s*[{/]/.test(text)) return undefined;
  checkJsonShape(text, name);
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  if (errors.length > 0 || !isMap(value)) return undefined;
  const lineOf = (path: Path): number => {
    const tree = parseTree(text);
    const node = tree && findNodeAtLocation(tree, path as JSONPath);
    return node || path.length === 0 ? text.slice(0, node?.offset ?? 0).split('\n').length : lineOf(path.slice(0, -1));
  };
  const refusal = (faults: Fault[]) =>
    new SquadError(
      'validation_error',
      listFaults(faults, (path) => `${name}:${lineOf(path)}: `),
      `Correct ${name} and try again.`,
    );
  return { value, refusal };
}
