/** Lets a caller name a job or a choice by the start of its id. */

import { oneLine } from '../../adapters/text/text.ts';
import { type ErrorCode, SquadError, stepTo } from '../base/index.ts';
import { type Caller, type Choice, foundJob, type Job, scopes, subagentFields } from '../model/index.ts';
import { keys, type RecordKey } from '../store/index.ts';
import type { Engine } from './engine.ts';

/** The shortest prefix that counts. A shorter one may be a misspelt alias, or a made-up id such as `job_1`. */
const LEAST_CHARS = 4;
const LISTED_CANDIDATES = 10;
const GIST_CHARS = 60;
interface IdKind<T> {
  noun: string;
  /** The code for an id that does not exist. */
  unknown: ErrorCode;
  /** What its ids begin with, and how many characters follow. */
  start: string;
  length: number;
  /** Takes a typed word apart into the name of the kind, if it has one, and the rest. */
  pattern: RegExp;
  index: string;
  keyOf(id: string): RecordKey<T>;
  subagentOf(record: T): string | undefined;
  describe(record: T): string;
}

const JOBS: IdKind<Job> = {
  noun: 'job',
  unknown: 'job_not_found',
  start: 'job_',
  length: 14,
  pattern: /^(job_)?([\da-f]*)$/,
  index: keys.jobs(scopes.all),
  keyOf: keys.job,
  subagentOf: (job) => subagentFields(job).subagent_id ?? undefined,
  describe: (job) =>
    `${job.id} (${subagentFields(job).alias ?? job.kind}, ${job.state}: ${oneLine(job.summary, GIST_CHARS)})`,
};

/** Settled choices are searched too, so that a prefix which meant one question never comes to mean the next. */
const CHOICES: IdKind<Choice> = {
  noun: 'choice',
  unknown: 'validation_error',
  start: 'ch_',
  length: 36,
  pattern: /^(ch_|choice_)?([\da-f-]*)$/,
  index: keys.choices(scopes.all),
  keyOf: keys.choice,
  subagentOf: ({ asker }) => asker?.subagent_id,
  describe: ({ id, asker, status, question }) =>
    `${id} (${asker?.alias ?? 'the main agent'}, ${status}: ${oneLine(question, GIST_CHARS)})`,
};

export const wholeJobId = (engine: Engine, caller: Caller, word: string) => wholeId(engine, caller, JOBS, word);
export const wholeChoiceId = (engine: Engine, caller: Caller, word: string) => wholeId(engine, caller, CHOICES, word);

export function listChoiceCandidates(choices: Choice[]): string {
  return listCandidates(CHOICES, choices);
}

/** Expands a prefix to the whole id. A word that begins no id comes back as it is, for the operation to refuse. */
async function wholeId<T extends { id: string }>(engine: Engine, caller: Caller, kind: IdKind<T>, word: string) {
  const [, named, rest] = kind.pattern.exec(word) ?? [];
  if (rest === undefined || (!named && rest.length < LEAST_CHARS)) return word;
  if (rest.length === kind.length) return kind.start + rest;
  const [first, ...others] = await candidates(engine, caller, kind, kind.start + rest);
  if (!first) return word;
  if (rest.length < LEAST_CHARS) {
    throw new SquadError(
      kind.unknown,
      `There is no ${kind.noun} ${word}, and that is too short to stand for: ${listCandidates(kind, [first, ...others])}.`,
      `Give at least ${LEAST_CHARS} characters after ${named}. See ${stepTo(`${kind.noun}s.list`, { all: true })}.`,
    );
  }
  if (others.length === 0) return first.id;
  throw new SquadError(
    'validation_error',
    `${word} begins the ids of ${others.length + 1} ${kind.noun}s: ${listCandidates(kind, [first, ...others])}.`,
    'Give more of the id.',
  );
}

/** Finds the records with this prefix. A subagent finds only its own and those below it, so guessing is no use. */
async function candidates<T>({ store }: Engine, { subagentId }: Caller, kind: IdKind<T>, prefix: string): Promise<T[]> {
  const records = await store.readAll((await store.idsStartingWith(kind.index, prefix)).map(kind.keyOf));
  if (!subagentId) return records;
  const family = [subagentId, ...((await store.read(keys.subagent(subagentId)))?.descendants ?? [])];
  return records.filter((record) => family.includes(kind.subagentOf(record) ?? ''));
}

function listCandidates<T>({ describe }: IdKind<T>, records: T[]): string {
  const more = records.length - LISTED_CANDIDATES;
  return [...records.slice(0, LISTED_CANDIDATES).map(describe), ...(more > 0 ? [`and ${more} more`] : [])].join('; ');
}

/** Finds a job by its id or by the start of its id, and throws if there is none. */
export async function findJob(engine: Engine, caller: Caller, word: string): Promise<Job> {
  return foundJob(word, await engine.store.read(keys.job(await wholeJobId(engine, caller, word))));
}
