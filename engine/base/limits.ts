import { SquadError } from './errors.ts';

/** Just under Codex's own limit of 1,048,576, leaving room for what Squad adds. */
export const MAX_PROMPT_CHARS = 1_040_000;
export const MAX_ARTIFACT_CHARS = 16_000_000;
export const MAX_IMAGE_BYTES = 5_000_000;
export const MAX_REQUEST_IMAGES = 20;
export const MAX_REQUEST_IMAGE_BYTES = 15_000_000;
/** Of all the tasks of a batch, which are stored in one step. */
export const MAX_CALL_IMAGE_BYTES = 100_000_000;
export const MAX_MAILBOX_JOBS = 1000;
export const MAX_BATCH_TASKS = 100;
/** Of `squad run --count`, for each CLI. */
export const MAX_COUNT = 20;
export const MAX_NAME_CHARS = 4096;

export function checkSize(what: string, text: string, maxChars: number): void {
  checkLength(what, text.length, maxChars);
}

export function checkLength(what: string, length: number, maxChars: number): void {
  if (length <= maxChars) return;
  throw new SquadError(
    'input_too_large',
    `The ${what} has ${length.toLocaleString('en')} characters; the limit is ${maxChars.toLocaleString('en')}.`,
    'Put the long part in a file and name its path instead.',
  );
}

export function checkPrompt(text: string): void {
  if (text.trim() === '')
    throw new SquadError('validation_error', 'The prompt is empty.', 'Say what the subagent should do.');
  checkSize('prompt', text, MAX_PROMPT_CHARS);
}
