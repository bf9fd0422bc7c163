/** Checks input against a schema, and words each fault for the person or model that wrote it. */
import type { z } from 'zod';
import { conform, type Fault, type Path, type Reading } from './conform.ts';
import { isMap, shown } from './lenient.ts';
import { suggestion } from './suggest.ts';

const MAX_FAULTS_LISTED = 5;

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'keys and values',
  record: 'keys and values',
};

export type Validated<Value> = { value: Value; faults?: undefined } | { faults: Fault[] };

export function validate<Schema extends z.ZodType>(
  schema: Schema,
  raw: unknown,
  options: Omit<Reading, 'faults'> = {},
): Validated<z.output<Schema>> {
  const faults: Fault[] = [];
  const result = schema.safeParse(conform(schema, raw, [], { ...options, faults }), { error: explain });
  if (result.success && faults.length === 0) return { value: result.data };
  return { faults: [...faults, ...(result.error?.issues ?? [])] };
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type': {
      const message = takes(KINDS[issue.expected] ?? issue.expected, issue.input);
      const isSplitText =
        issue.expected === 'string' && isMap(issue.input) && /\s/.test(Object.keys(issue.input).join());
      return isSplitText ? `${message}. Put quotes around text that contains ": "` : message;
    }
    case 'invalid_value': {
      const options = issue.values.map(String);
      const meant = typeof issue.input === 'string' && suggestion(issue.input, options);
      const message = takes(options.length > 1 ? `one of ${options.join(', ')}` : `${options[0]}`, issue.input);
      return meant ? `${message}. Did you mean ${shown(meant)}?` : message;
    }
    case 'too_small':
      if (issue.origin !== 'number' && issue.minimum === 1) return 'must not be empty';
      return bound(issue.inclusive === false ? 'more than' : 'at least', issue.minimum, issue);
    case 'too_big':
      return bound(issue.inclusive === false ? 'less than' : 'at most', issue.maximum, issue);
    case 'invalid_key':
      return issue.issues[0]?.message;
    case 'invalid_union': {
      const kinds = issue.errors.map(([first]) =>
        first?.code === 'invalid_type' && first.path.length === 0 ? KINDS[first.expected] : undefined,
      );
      if (kinds.length > 0 && kinds.every(Boolean)) return takes(kinds.join(' or '), issue.input);
      return issue.errors.flatMap((issues) => issues.slice(0, 1).map(describeFault)).join('; or ') || undefined;
    }
    default:
      return undefined;
  }
}

function takes(kind: string, input: unknown): string {
  return input === undefined ? `is missing. It takes ${kind}` : `takes ${kind}, not ${shown(input)}`;
}

function bound(relation: string, limit: number | bigint, issue: { origin: string; input?: unknown }): string {
  if (issue.origin === 'string') return `takes ${relation} ${limit} characters`;
  if (issue.origin === 'array') return `takes ${relation} ${limit} items`;
  return `must be ${relation} ${limit}, not ${shown(issue.input)}`;
}

export function pathName(path: Path): string {
  const steps = path.map((key) => {
    if (typeof key === 'number') return `[${key}]`;
    return /^[\w-]{1,60}$/.test(String(key)) ? `.${String(key)}` : `.${shown(String(key))}`;
  });
  return steps.join('').replace(/^\./, '');
}

function describeFault({ path, message }: Fault): string {
  return path.length > 0 ? `${pathName(path)}: ${message}` : message;
}

/** The first few faults, one to a line, each after what `place` says of it. */
export function listFaults(faults: Fault[], place: (path: Path) => string): string {
  const lines = faults
    .slice(0, MAX_FAULTS_LISTED)
    .map((fault) => `${place(fault.path)}${describeFault(fault)}${/[.?]$/.test(fault.message) ? '' : '.'}`);
  if (faults.length > lines.length) lines.push(`And ${faults.length - lines.length} more.`);
  return lines.join('\n');
}
