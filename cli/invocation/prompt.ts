/** Puts a prompt together from a command's words, its files and its piped input. */

import { fstatSync } from 'node:fs';
import { basename } from 'node:path';
import {
  checkLength,
  decodeText,
  MAX_PROMPT_CHARS,
  readTextFile,
  SquadError,
  tooLarge,
} from '../../engine/base/index.ts';
import type { Output } from '../terminal/output.ts';

/** No text within the limit takes more, in any encoding that Squad reads. */
const MAX_BYTES = MAX_PROMPT_CHARS * 4;
const SLOW_INPUT_MS = 3000;

export interface PromptFlags {
  file?: string[];
  stdin: boolean;
}

export async function readPrompt(out: Output, words: string[], { file = [], stdin }: PromptFlags): Promise<string> {
  const isDash = words.length === 1 && words[0] === '-';
  const files = readFiles(file.filter((path) => path !== '-'));
  const said = isDash ? '' : words.join(' ');
  const asked = isDash || file.includes('-');
  const input = asked || (stdin && !process.stdin.isTTY) ? withPlainLineEnds(await readInput(out, asked)) : '';
  // A file that is all there is, is the prompt. Beside other text it is material, and so gets its name.
  const isAlone = files.length === 1 && !said.trim() && !input.trim();
  const attached = files.map(({ path, text }) => (isAlone ? text : `--- ${basename(path)} ---\n${text}`));
  const prompt = [said, ...attached, input].filter((part) => part.trim()).join('\n\n');
  if (prompt) return prompt;
  throw new SquadError(
    'validation_error',
    'The prompt is empty.',
    'Give it as an argument, pipe it in, or name a file with --file.',
  );
}

function readFiles(paths: string[]): { path: string; text: string }[] {
  let total = 0;
  return paths.map((path) => {
    const text = withPlainLineEnds(readTextFile(path, MAX_BYTES));
    total += text.length;
    checkLength(`prompt, up to the end of ${path},`, total, MAX_PROMPT_CHARS);
    return { path, text };
  });
}

/** Only where every line ends alike. In a mixed text, such as a diff, the line ends may be the very subject. */
function withPlainLineEnds(text: string): string {
  return /(?<!\r)\n/.test(text) ? text : text.replace(text.includes('\n') ? /\r\n/g : /\r/g, '\n');
}

/**
 * Reads standard input to its end, however long that takes, and says so if it takes a while. `asked` is true when the
 * command line names the input. Otherwise one that is neither a pipe nor a file is left out if it stays silent: some
 * programs start their children with a socket that they never write to or close.
 */
export function readInput(out: Output, asked: boolean): Promise<string> {
  const { stdin } = process;
  const kind = fstatSync(stdin.fd);
  const chunks: Buffer[] = [];
  let bytes = 0;
  const isWanted = () => asked || bytes > 0 || kind.isFIFO() || kind.isFile();
  let slow: NodeJS.Timeout | undefined;
  return new Promise<void>((resolve, reject) => {
    const onSlow = () => {
      if (isWanted())
        return out.note(`Waiting for the piped input to end.${asked ? '' : ' --no-stdin leaves it out.'}`);
      out.note('The input is no pipe and stayed silent for 3 s, so it is left out. Use --file - to wait for it.');
      resolve();
    };
    // A person who is typing needs no reminder.
    if (!stdin.isTTY) slow = setTimeout(onSlow, SLOW_INPUT_MS);
    stdin.on('end', resolve).on('error', (error) => (isWanted() ? reject(error) : resolve()));
    stdin.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > MAX_BYTES) reject(tooLarge('The input', MAX_BYTES));
    });
  })
    .finally(() => {
      clearTimeout(slow);
      if (!stdin.isTTY) stdin.destroy();
    })
    .then(() => decodeText(Buffer.concat(chunks), 'The input'));
}
