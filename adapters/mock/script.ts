const NAMES = [
  ...['say', 'sleep', 'wait', 'write', 'shell', 'ask', 'choice', 'history', 'instructions', 'env', 'cwd'],
  ...['flood', 'empty', 'usage', 'context', 'compact', 'stubborn', 'fail', 'limit', 'crash'],
  ...['defer', 'repair', 'takeover', 'tool', 'edit', 'cost', 'progress'],
] as const;
export type DirectiveName = (typeof NAMES)[number];

export const isDirectiveName = (word: string): word is DirectiveName => NAMES.some((name) => name === word);

export interface Directive {
  name: DirectiveName;
  argument: string;
}

/** A prompt and how far the mock has got with it. */
export interface Script {
  source: string;
  /** The prompt without its directives. */
  text: string;
  directives: Directive[];
  /** What each finished directive adds to the reply. Its length is the index of the next one. */
  outputs: string[];
  /** How often each directive has failed on purpose or put its question, by index. */
  reached: number[];
  /** In a request that was taken over, all that Squad said before it about the earlier conversations. */
  handover?: string;
}

const PRESENT_REQUEST = '\nThe present request:\n';

export const isFromSquad = (message: string) => message.startsWith('[squad]');

export const asksToRepeat = (message: string) => isFromSquad(message) && message.includes('final reply again');

export const asksToRepair = (message: string) => message.startsWith('[squad] Your reply could not be used');

/** Splits an argument at the first separator, and trims both parts. The second is undefined if there is none. */
export function splitOnce(argument: string, separator: string): [string, string | undefined] {
  const at = argument.indexOf(separator);
  if (at < 0) return [argument.trim(), undefined];
  return [argument.slice(0, at).trim(), argument.slice(at + separator.length).trim()];
}

export function argumentOf({ directives }: Script, name: DirectiveName): string | undefined {
  return directives.find((directive) => directive.name === name)?.argument;
}

/** The script of the request that ends a handover from Squad, if that request asks with `[takeover]` to be run. */
export function parseTakeover(message: string): Script | undefined {
  const start = message.lastIndexOf(PRESENT_REQUEST);
  if (!isFromSquad(message) || start < 0) return undefined;
  const script = parseScript(message.slice(start + PRESENT_REQUEST.length));
  return argumentOf(script, 'takeover') === undefined ? undefined : { ...script, handover: message.slice(0, start) };
}

export function saying(argument: string): Script {
  return { source: '', text: '', directives: [{ name: 'say', argument }], outputs: [], reached: [] };
}

export function parseScript(source: string): Script {
  const script: Script = { source, text: source, directives: [], outputs: [], reached: [] };
  if (isFromSquad(source)) return script;
  const opening = new RegExp(`\\[(${NAMES.join('|')})(?=[\\s\\]])`, 'g');
  const closing = /(?<!\\)\]/g;
  let text = '';
  let position = 0;
  for (let found = opening.exec(source); found; found = opening.exec(source)) {
    closing.lastIndex = opening.lastIndex;
    const end = closing.exec(source)?.index;
    if (end === undefined) break;
    const argument = source.slice(opening.lastIndex + 1, end).replaceAll('\\]', ']');
    script.directives.push({ name: found[1] as DirectiveName, argument });
    text += source.slice(position, found.index).replace(/ $/, '');
    position = end + 1;
    opening.lastIndex = position;
  }
  if (position > 0) script.text = (text + source.slice(position)).trim();
  return script;
}
