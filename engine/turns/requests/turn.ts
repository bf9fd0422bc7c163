/** What every request for a turn has in common, whether it starts a subagent or continues one. */
import { z } from 'zod';
import { shortText } from '../../base/input/values.ts';
import { checkPrompt } from '../../base/limits.ts';
import { loadConfig } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import { type JobRequest, jobSettingsOf } from '../../core/accept.ts';
import type { Engine } from '../../core/engine.ts';
import type { Caller } from '../../model/caller.ts';
import type { Subagent } from '../../model/subagent.ts';
import { checkOptions, checksOf } from '../../model/turn-checks.ts';
import { type ImageFiles, readImages } from '../content/image-files.ts';
import { checkSchema } from '../content/output-schema.ts';
import { checkEnglish } from '../subagents/english.ts';

export const turnOptions = {
  images: z.array(shortText).optional().describe('File paths'),
  ...checkOptions,
  hard_timeout_ms: z.int().positive().optional().describe('Ends the turn. Default: 4 hours of work'),
  output_schema: z
    .record(z.string(), z.unknown())
    .optional()
    .describe('A JSON Schema; the checked object comes as output'),
  idempotency_key: z.string().max(500).optional().describe('The same key gives the same job'),
};

type TurnOptions = z.output<z.ZodObject<typeof turnOptions>>;

export function configFor(engine: Engine, caller: Caller, subagent: Subagent): Config {
  return loadConfig(
    engine.home,
    subagent.host === engine.host ? (subagent.worktree?.source ?? subagent.cwd) : caller.cwd,
    caller.env,
  ).config;
}

/** Who is told when the job ends or asks. A person has the inbox instead. */
export function senderOf({ host }: Engine, { agent }: Caller): JobRequest['sender'] {
  return agent && { id: agent.id, pid: agent.pid, host };
}

/** What else an idempotency key compares of a request: its images' bytes, and not their paths, and its checks. */
export function attachedTo({ images = [], checks }: JobRequest): unknown[] {
  return [...images.map(({ digest }) => digest), ...(checks ? [checks.commands, checks.rounds] : [])];
}

export async function turnRequest(
  engine: Engine,
  caller: Caller,
  { config, cli }: { config: Config; cli: string },
  message: string,
  { hard_timeout_ms, output_schema, images, ...checking }: TurnOptions,
  imageFiles?: ImageFiles,
): Promise<JobRequest> {
  checkPrompt(message);
  checkEnglish(config, cli, message);
  return {
    kind: 'turn',
    about: message,
    message,
    images: images?.length ? await readImages(engine, caller, images, imageFiles) : undefined,
    checks: checksOf(caller, checking),
    settings: jobSettingsOf(config, hard_timeout_ms),
    schema: output_schema && (await checkSchema(output_schema)),
    sender: senderOf(engine, caller),
  };
}
