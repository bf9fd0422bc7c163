/**
 * Qwen Code asks the model again when a response breaks off, or meets a limit of tokens that it can raise. Over ACP the
 * new text simply follows the abandoned one, and may repeat some of it. Only a Stop hook is told the answer that
 * it has kept.
 */
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Launch } from '../common/adapter.ts';
import { scanJsonLines } from '../process/scan-file.ts';

/** What the hook is told when the model's last message has no text. */
export const NO_ANSWER = '[no response text]';

const VARIABLE = 'SQUAD_QWEN_ANSWERS';
const fileOf = ({ stateDir }: Launch) => join(stateDir, 'qwen-answers.jsonl');

/** The path is read with `printenv`, since Qwen Code would itself put a `$VARIABLE` into the command, unquoted. */
export const ANSWER_HOOK = { hooks: [{ type: 'command', command: `{ cat; echo; } >> "$(printenv ${VARIABLE})"` }] };
export const answerHookVariables = (launch: Launch) => ({ [VARIABLE]: fileOf(launch) });

export function forgetAnswers(launch: Launch): void {
  rmSync(fileOf(launch), { force: true });
}

/** The answers that a session has ended with. A turn has several if a Stop hook of the user's made it go on. */
export async function keptAnswers(launch: Launch, sessionId: string): Promise<string[]> {
  const answers: string[] = [];
  if (!existsSync(fileOf(launch))) return answers;
  await scanJsonLines<{ session_id: string; last_assistant_message: string }>(
    fileOf(launch),
    /"last_assistant_message"/,
    (stop) => stop.session_id === sessionId && answers.push(stop.last_assistant_message),
  );
  return answers;
}
