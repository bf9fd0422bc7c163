/** The parts that several results have. One with an `id` has that name in the OpenAPI document and in the library. */
import { z } from 'zod';
import { ERROR_KINDS, type ErrorCode, KIND_OF_CODE } from '../../base/index.ts';

/** An instant, in ISO 8601. */
export const time = z.string();
export const texts = z.array(z.string());

export const problem = z
  .object({
    code: z.enum(Object.keys(KIND_OF_CODE) as ErrorCode[]),
    kind: z.enum(ERROR_KINDS),
    message: z.string().describe('The cause'),
    hint: z.string().describe('The next step'),
  })
  .meta({ id: 'Problem' });

export const usage = z
  .object({
    input_tokens: z.number(),
    cached_input_tokens: z.number(),
    output_tokens: z.number(),
    cost_usd: z.number().optional(),
  })
  .meta({ id: 'Usage' });

export const budget = z.object({ cost_usd: z.number().optional(), tokens: z.number().optional() });

export const checkResult = z.enum(['pass', 'fail', 'could_not_run']);

export const commandRun = z
  .object({
    command: z.string(),
    result: checkResult,
    exit_code: z.int().nullable(),
    timed_out: z.boolean().optional(),
    started_at: time,
    duration_ms: z.number(),
    output: z.string().describe('The end of what it printed'),
    first_error: z.string().optional(),
    log: z.string().optional().describe('The file with all of a long output'),
    fails_on_base: z.boolean().optional(),
    commit: z.string(),
  })
  .meta({ id: 'CheckRun' });

export const worktreeView = z.object({
  path: z.string(),
  branch: z.string(),
  base: z.string(),
  changed_files: texts,
  diff_artifact_id: z.string().nullable(),
  merges_into: z.string().optional(),
  left_behind: texts.optional().describe('What it wrote that no commit can hold'),
  save_error: z
    .string()
    .optional()
    .describe('Why its latest work could not be saved. Only its directory has that work'),
});

export const commits = z.array(z.object({ id: z.string(), subject: z.string() }));

export const contextView = z
  .object({
    tokens: z.number().nullable(),
    peak: z.number().nullable(),
    window: z.number().nullable(),
    compactions: z.int(),
    level: z.enum(['ok', 'warn', 'block']),
  })
  .meta({ id: 'Context' });

export const telemetry = z
  .object({
    usage: z.object({
      input_tokens: z.number(),
      cached_input_tokens: z.number(),
      output_tokens: z.number(),
      total_tokens: z.number().optional(),
      context_window_tokens: z.number().optional(),
    }),
    compaction_count: z.int(),
    last_compaction: z
      .object({ trigger: z.enum(['auto', 'manual', 'unknown']), pre_tokens: z.number().optional(), occurred_at: time })
      .optional(),
    updated_at: time,
  })
  .meta({ id: 'Telemetry' });

export const logEntry = z
  .discriminatedUnion('type', [
    z.object({ type: z.literal('text'), text: z.string() }),
    z.object({ type: z.literal('notice'), text: z.string() }),
    z.object({ type: z.literal('tool_start'), id: z.string(), name: z.string(), summary: z.string() }),
    z.object({ type: z.literal('tool_end'), id: z.string(), ok: z.boolean(), output: z.string() }),
  ])
  .meta({ id: 'LogEntry' });

export const failing = z
  .array(z.object({ receiver: z.string(), since: time, reason: z.string() }))
  .describe('The receivers of notifications whose latest try failed');

export const project = z.string().describe('The root of the repository that it belongs to');
