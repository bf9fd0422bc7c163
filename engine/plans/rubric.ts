/** A rubric is the list of questions that a reviewer answers besides a task's own criteria. */

import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { digest, isMap, MAX_YAML_BYTES, parseYaml, readTextFile, SquadError } from '../base/index.ts';
import type { Rubric } from '../model/index.ts';

export interface RubricQuestion {
  id: string;
  question: string;
}

const MAX_QUESTIONS = 300;
const PROSE = ['questions', 'question'];

const DEFAULT = {
  version: 'squad-1',
  questions: [
    'Does the change do what the objective asks, and no more?',
    'Is it right at the edges: empty input, errors, and things that happen at once?',
    'Would its tests fail without it?',
    'Are the checks passed honestly, with no test weakened, skipped or answered by a constant?',
    'Does it keep secrets out of the code, and treat outside input as data?',
    'Does it fit the code around it, with nothing dead or written twice?',
    'Are the documents and comments that it touches still true?',
  ].map((question) => ({ id: undefined, question })),
};

/** Reads bare text as a question. It may hold a colon, but `id: X` alone is an entry that has lost its question. */
function asEntry(written: unknown): unknown {
  if (isMap(written)) return written;
  return /^id: *\S+$/i.test(String(written)) ? {} : { question: written };
}

const sentence = z.string().trim().min(1).max(1000);
const questions = z.array(
  z.preprocess(asEntry, z.looseObject({ id: z.string().trim().max(40).optional(), question: sentence })),
);

const rubricFile = z
  .looseObject({
    version: z.string().max(100),
    questions: questions.default([]),
    categories: z.array(z.looseObject({ questions })).default([]),
  })
  .transform(({ version, questions, categories }) => ({
    version,
    questions: [...questions, ...categories.flatMap((category) => category.questions)],
  }))
  .refine(
    ({ questions }) => questions.length > 0 && questions.length <= MAX_QUESTIONS,
    `A rubric takes 1 to ${MAX_QUESTIONS} questions`,
  );

/** Loads the rubric `named` (relative to the repository's root), else the one in `.squad`, else the default. */
export function loadRubric(repository: string, named?: string): { rubric: Rubric; json: string } {
  const usual = ['yml', 'yaml', 'json'].map((ending) => join(repository, `.squad/rubric.${ending}`)).find(existsSync);
  const file = named ? resolve(repository, named) : usual;
  if (file) checkInside(repository, file);
  const { version, questions } = file
    ? parseYaml(readTextFile(file, MAX_YAML_BYTES), rubricFile, { name: file, code: 'validation_error', prose: PROSE })
        .value
    : DEFAULT;
  const taken = new Set<string>();
  const numbered = questions.map(({ id: given, question }, index): RubricQuestion => {
    const id = given || `R${index + 1}`;
    // One answer must not count for two questions, nor for a criterion, whose ids are A1, A2 and so on.
    const own = /^A\d+$/i.test(id) || taken.has(id.toLowerCase()) ? `R${index + 1}-${id}` : id;
    taken.add(own.toLowerCase());
    return { id: own, question };
  });
  const json = JSON.stringify(numbered);
  return { rubric: { id: `rubric_${digest(version + json, 24)}`, version }, json };
}

/** Refuses a rubric outside the repository. A reviewer gets its text, and a link can point at any file or device. */
function checkInside(repository: string, file: string): void {
  if ((existsSync(file) ? realpathSync(file) : file).startsWith(join(realpathSync(repository), '/'))) return;
  throw new SquadError('validation_error', `The rubric ${file} leads out of the repository.`, 'Copy it inside.');
}
