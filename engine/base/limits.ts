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
/** Of a decision on a task, which may quote each place that a review comments on. */
export const MAX_NOTE_CHARS = 50_000;

/** How much of each of a command's two streams its result keeps. */
export const MAX_STREAM_CHARS = 1_000_000;
/** Of a workflow's own file, and of a module together with its imports. */
export const MAX_WORKFLOW_CHARS = 524_288;
export const MAX_BUNDLE_CHARS = 8_000_000;
export const MAX_WORKFLOW_ARGUMENT_CHARS = 1_000_000;
export const MAX_RUN_STEPS = 10_000;
/** Of one list that `parallel` or `pipeline` is given. */
export const MAX_LIST_ITEMS = 4096;
/** As JSON: of one step's result or a run's output, and of all the results of a run. */
export const MAX_RESULT_CHARS = 5_000_000;
export const MAX_RUN_RESULT_CHARS = 100_000_000;
export const MAX_RUN_LOG_LINES = 100_000;
/** How long a script may compute without a pause, and how much memory its process may hold. */
export const MAX_SCRIPT_BUSY_MS = 10_000;
export const MAX_SCRIPT_MEMORY_MB = 512;

/** Of one host. */
export const MAX_SCHEDULES = 100;
export const MIN_SCHEDULE_INTERVAL_MS = 5000;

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
