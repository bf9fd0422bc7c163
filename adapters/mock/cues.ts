/** Cues let a prompt stay an ordinary sentence: a file says which directives to play when a phrase is found in it. */

import { readFileSync } from 'node:fs';
import { INVALID_PARAMS, RpcError } from './rpc.ts';
import { type Directive, isDirectiveName, parseScript, type Script } from './script.ts';

interface Cue {
  phrase: string;
  directives: Directive[];
}

const flagAt = process.argv.indexOf('--cues');
const FILE = flagAt < 0 ? undefined : (process.argv[flagAt + 1] ?? '');
/** Where Squad's own additions to a request begin: its checks, the form of a report, or its instructions. */
const ADDED_BY_SQUAD =
  /\n\n(?:When you have finished, Squad runs these checks|End your reply with one JSON object|---\n)/;

let cues: Cue[] | undefined;

/** Gives the script of the first cue whose phrase is in the message, or else the one written in the message itself. */
export function scriptOf(message: string): Script {
  if (FILE === undefined) return parseScript(message);
  cues ??= readCues(FILE);
  const cue = cues.find(({ phrase }) => message.includes(phrase));
  if (cue) return { source: message, text: '', directives: [...cue.directives], outputs: [], reached: [] };
  return { ...parseScript(message.split(ADDED_BY_SQUAD, 1)[0] ?? ''), source: message };
}

function readCues(file: string): Cue[] {
  try {
    return Object.entries(JSON.parse(readFileSync(file, 'utf8'))).map(([phrase, written]) => {
      if (!Array.isArray(written)) throw new Error(`"${phrase}" takes a list of directives`);
      return { phrase, directives: written.map(directiveOf) };
    });
  } catch (error) {
    throw new RpcError(INVALID_PARAMS, `The mock cannot use the cues in ${file}: ${(error as Error).message}`);
  }
}

function directiveOf(written: unknown): Directive {
  const [, name = '', argument = ''] = /^(\S*)\s?(.*)$/s.exec(String(written)) ?? [];
  if (!isDirectiveName(name)) throw new Error(`"${name}" is not a directive`);
  return { name, argument };
}
