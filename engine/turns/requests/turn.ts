/** What every request for a turn has in common, whether it starts a subagent or continues one. */
import { z } from 'zod';
import { credentialsQuotedIn } from '../../../adapters/secrets/variables.ts';
import { checkPrompt, shortText } from '../../base/index.ts';
import { type Config, cliOf, loadConfig } from '../../config/index.ts';
import {
  addToMailbox,
  appendMessage,
  checkTakesWork,
  type Engine,
  type JobRequest,
  joinBatch,
  newSubagentJob,
  senderOf,
  type Transaction,
} from '../../core/index.ts';
import {
  type Caller,
  checkOptions,
  checksOf,
  checkTakesImages,
  jobSettingsOf,
  type RequestImage,
  type Subagent,
  type TurnJob,
} from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { type ImageFiles, readImages } from '../content/image-files.ts';
import { checkSchema } from '../content/output-schema.ts';
import { storeImages } from '../content/stored-images.ts';
import { checkEnglish } from '../subagents/english.ts';
import { isWriter } from '../subagents/writers.ts';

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

/**
 * A turn as it is asked for, before it is stored. It carries the message, images and schema themselves. `acceptTurn`
 * stores those apart, and makes the job that refers to them.
 */
export interface TurnRequest
  extends JobRequest,
    Pick<TurnJob, 'batch' | 'fresh' | 'checks' | 'environment' | 'urgent' | 'retry_of'> {
  /** What the subagent is told. Without it, the turn delivers the subagent's assignment. */
  message?: string;
  /** The caller's credentials that the message quotes. */
  secrets?: Record<string, string>;
  images?: RequestImage[];
  /** A JSON Schema that the reply must fit. */
  schema?: string;
}

export type TurnOptions = z.output<z.ZodObject<typeof turnOptions>>;

export function configFor(engine: Engine, caller: Caller, subagent: Subagent): Config {
  return loadConfig(
    engine.home,
    subagent.host === engine.host ? (subagent.worktree?.source ?? subagent.cwd) : caller.cwd,
    caller.env,
  ).config;
}

/** Returns what else an idempotency key compares: the images' contents (not their paths) and the checks. */
export function attachedTo({ images = [], checks }: TurnRequest): unknown[] {
  return [...images.map(({ digest }) => digest), ...(checks ? [checks.commands, checks.rounds] : [])];
}

export async function turnRequest(
  engine: Engine,
  caller: Caller,
  { config, cli }: { config: Config; cli: string },
  message: string,
  { hard_timeout_ms, output_schema, images, ...checking }: TurnOptions,
  imageFiles?: ImageFiles,
): Promise<TurnRequest> {
  checkPrompt(message);
  checkEnglish(config, cli, message);
  return {
    about: message,
    message,
    secrets: credentialsQuotedIn(message, caller.env),
    images: images?.length ? await readImages(engine, caller, images, imageFiles) : undefined,
    checks: checksOf(caller, checking),
    settings: { ...jobSettingsOf(config, hard_timeout_ms), allowance: caller.allowance },
    schema: output_schema && (await checkSchema(output_schema)),
    sender: senderOf(engine, caller),
  };
}

/** Stores a turn in its subagent's mailbox, with its message, images and schema. */
export async function acceptTurn(tx: Transaction, subagent: Subagent, request: TurnRequest): Promise<TurnJob> {
  const { message, secrets = {}, images, schema, batch, fresh, checks, environment, urgent, retry_of } = request;
  const { id, session_id, setup, cwd } = subagent;
  await checkTakesWork(tx, subagent, request.settings);
  if (images) checkTakesImages(cliOf(setup));
  const job: TurnJob = {
    ...newSubagentJob(tx, subagent, request),
    kind: 'turn',
    ...{ batch, fresh, checks, environment, urgent, retry_of },
    writes_in: isWriter(setup) ? cwd : undefined,
    steers: [],
  };
  if (Object.keys(secrets).length > 0) subagent.quoted_secrets = { ...subagent.quoted_secrets, ...secrets };
  if (schema !== undefined) {
    job.schema = {};
    tx.set(keys.text(job.id), schema);
  }
  if (images) {
    job.images = await storeImages(tx, subagent, images);
    subagent.has_images = true;
  }
  if (message !== undefined)
    job.message_id = appendMessage(
      tx,
      { session_id, job_id: job.id, kind: 'main_to_sub', from: 'main', to: id },
      message,
    );
  if (batch) await joinBatch(tx, batch.id, job.id);
  return addToMailbox(tx, subagent, job);
}
