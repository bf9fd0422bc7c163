/** Reads the file of `--schema`, which is JSON, JSON with comments, or YAML. The engine checks the schema itself. */

import { type ParseError, parse, stripComments } from 'jsonc-parser';
import { z } from 'zod';
import { checkJsonShape, isMap, MAX_YAML_BYTES, parseYaml, readTextFile, SquadError } from '../../engine/base/index.ts';

export function readSchema(path: string): Record<string, unknown> {
  const text = readTextFile(path, MAX_YAML_BYTES);
  if (!text.trim()) throw new SquadError('validation_error', `${path} is empty.`, 'Put a JSON Schema in it.');
  return (
    fromJsonWithComments(text, path) ??
    parseYaml(text, z.record(z.string(), z.unknown()), { name: path, code: 'validation_error' }).value
  );
}

/** Gives undefined for any other text, so that the YAML parser reads it or names the line of its fault. */
function fromJsonWithComments(text: string, path: string): Record<string, unknown> | undefined {
  if (!/^\s*[{/]/.test(text)) return undefined;
  checkJsonShape(stripComments(text), path);
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  return errors.length === 0 && isMap(value) ? value : undefined;
}
