import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { programPath } from '../../../adapters/common/programs.ts';
import { digest, isWithin, MAX_BUNDLE_CHARS, MAX_WORKFLOW_CHARS, readTextFile, SquadError } from '../../base/index.ts';
import type { Program, WorkflowPorts } from '../../model/index.ts';
import { type Outline, readOutline } from './meta.ts';

/** Turns a workflow's file, or a script that came in a call, into the program that is stored with a run. */

/** A character may take up to four bytes. */
const MAX_FILE_BYTES = 4 * MAX_WORKFLOW_CHARS;

export async function readWorkflowFile(ports: WorkflowPorts, file: string) {
  // A link to a pipe or a device would never end.
  if (statSync(file, { throwIfNoEntry: false })?.isFIFO())
    throw new SquadError('validation_error', `${file} is not a plain file.`, 'Save the workflow in one.');
  const text = readTextFile(file, MAX_FILE_BYTES);
  checkSourceSize(file, text.length, MAX_WORKFLOW_CHARS);
  const isTyped = /\.m?ts$/i.test(file);
  const outline = await readOutline(isTyped ? await ports.stripTypes(text, file) : text, file);
  if (isTyped && outline?.form === 'script')
    throw new SquadError(
      'validation_error',
      `${file} has no default export, which a workflow in TypeScript needs.`,
      'Put its work in: export default async function (args) { … }',
    );
  return { text, outline };
}

export async function programOfFile(ports: WorkflowPorts, file: string): Promise<Program> {
  const { text, outline } = await readWorkflowFile(ports, file);
  if (!outline)
    throw new SquadError(
      'validation_error',
      `${file} exports no meta, so it is no workflow.`,
      "Add: export const meta = { name: 'NAME', description: 'What it does' }",
    );
  if (outline.form === 'script') return programOf(outline, { file, code: outline.body });
  const bundle = await ports.bundle(text, file);
  checkSourceSize(`${file} with its imports`, bundle.code.length, MAX_BUNDLE_CHARS);
  return programOf(outline, { file, ...bundle, is_bundled: isWithin(file, bundledFolder()) || undefined });
}

export async function programOfScript(script: string): Promise<Program> {
  checkSourceSize('The script', script.length, MAX_WORKFLOW_CHARS);
  const outline = await readOutline(script, 'script');
  if (outline?.form === 'script') return programOf(outline, { code: outline.body });
  throw new SquadError(
    'validation_error',
    'A script in a call has no import, and no export but meta.',
    'Use agent, parallel, sh and the rest as globals, and return the result at the top level.',
  );
}

export function bundledFolder(): string {
  return join(dirname(programPath('worker')), 'workflows');
}

function programOf(outline: Outline, content: Pick<Program, 'file' | 'code' | 'map' | 'is_bundled'>): Program {
  const { form, name, description, phases, has_input } = outline;
  const program = { form, name, description, phases, has_input, ...content };
  return { ...program, hash: digest(JSON.stringify(program), 24) };
}

function checkSourceSize(what: string, chars: number, most: number): void {
  if (chars <= most) return;
  throw new SquadError(
    'input_too_large',
    `${what} has ${chars.toLocaleString('en')} characters; the limit is ${most.toLocaleString('en')}.`,
    'Move its data into files that its steps read.',
  );
}
