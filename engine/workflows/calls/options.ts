/** Checks what a script has passed to Squad's functions. */
import { z } from 'zod';
import { duration, listFaults, matchKey, SquadError, shortText, shown, validate } from '../../base/index.ts';
import { agentScope } from '../../config/index.ts';
import type { Program } from '../../model/index.ts';
import { checkSchema, subagentOptions, turnOptions } from '../../turns/index.ts';

/** A number is milliseconds, as for `setTimeout`. */
const timeSpan = z.preprocess(
  (value) => (typeof value === 'number' ? `${Math.max(0, Math.ceil(value))}ms` : value),
  duration,
);
const timeLimit = timeSpan.refine((ms) => ms > 0, 'must be longer than 0').optional();

/** The script's own process has made use of these already. */
const naming = { label: z.unknown().optional(), phase: z.unknown().optional(), key: z.unknown().optional() };

const { session_id: _session, ...ofSubagent } = subagentOptions;
const { idempotency_key: _key, ...ofTurn } = turnOptions;

const whoShape = {
  ...ofSubagent,
  agentScope: agentScope.unwrap().optional(),
  agentType: shortText.optional(),
  isolation: z.enum(['worktree']).optional(),
};
const turnShape = { ...ofTurn, schema: ofTurn.output_schema, timeout: timeLimit };

export const OPTIONS = {
  agent: z.object({ ...naming, ...whoShape, ...turnShape }),
  subagent: z.object({ ...naming, ...whoShape }),
  send: z.object({ ...naming, ...turnShape }),
  sh: z.object({ ...naming, cwd: shortText.optional(), timeout: timeLimit, rerun: z.boolean().default(false) }),
  ask: z.object({
    ...naming,
    options: z.array(z.string().trim().min(1).max(200)).max(50).default([]),
    timeout: timeLimit,
  }),
  apply: z.object({
    ...naming,
    commit: z.boolean().default(false),
    message: z.string().trim().min(1).max(100_000).optional(),
  }),
};
export type OptionsOf<Name extends keyof typeof OPTIONS> = z.output<(typeof OPTIONS)[Name]>;

/** Reads a function's options. In a script one that is unknown is left out with a notice, since Claude Code ignores it. */
export function readOptions<Name extends keyof typeof OPTIONS>(
  name: Name,
  given: Record<string, unknown>,
  form: Program['form'],
  notices: string[],
): OptionsOf<Name> {
  const schema: z.ZodObject = OPTIONS[name];
  const known = Object.entries(given).filter(([key, value]) => {
    const isOdd = key === 'isolation' ? value !== 'worktree' : !matchKey(key, Object.keys(schema.shape));
    if (!isOdd || form === 'module') return true;
    const what = key === 'isolation' ? `isolation ${shown(value)}` : `option ${shown(key)}`;
    if (value !== null) notices.push(`${name}() has no ${what}, so that was ignored.`);
    return false;
  });
  return readArgument(`${name}()`, schema, Object.fromEntries(known)) as OptionsOf<Name>;
}

export function readDuration(given: unknown): number {
  return readArgument('sleep()', timeSpan.pipe(z.number()), given);
}

export function readArgument<Schema extends z.ZodType>(what: string, schema: Schema, given: unknown): z.output<Schema> {
  const result = validate(schema, given);
  if (!result.faults) return result.value;
  throw new SquadError(
    'validation_error',
    listFaults(result.faults, () => `${what}: `),
    'Correct the call.',
  );
}

/** Gives the schema of a call's reply as text, if it has one. */
export async function readSchemaOption(options: OptionsOf<'send'>, form: Program['form']): Promise<string | undefined> {
  const schema = options.schema ?? options.output_schema;
  if (!schema) return undefined;
  const text = await checkSchema(schema, form === 'script');
  const { type = 'object', required = [], properties = {}, additionalProperties } = JSON.parse(text);
  const refusal = (cause: string) => new SquadError('validation_error', `The schema ${cause}.`, 'Correct the call.');
  if (form === 'script' && type !== 'object') throw refusal('of a script must have an object at its root');
  const impossible = additionalProperties === false && (required as string[]).find((name) => !(name in properties));
  if (impossible && !text.includes('"patternProperties"'))
    throw refusal(`both requires and forbids ${shown(impossible)}`);
  return text;
}
