/** Makes a command of ``sh`…` ``. No value can end the word that it is in. */

import { shown } from '../../../engine/base/index.ts';
import type { ProgramScope } from './scope.ts';

/** Joins a tagged command. A value is one word, and a list one word for each item, wherever the command has quotes open. */
export function taggedCommand({ realm }: ProgramScope, parts: TemplateStringsArray, values: unknown[]): string {
  const word = (value: unknown) => {
    if (!['string', 'number', 'boolean', 'bigint'].includes(typeof value))
      throw new realm.TypeError(`sh cannot make a word of ${shown(value)}.`);
    return `'${String(value).replaceAll("'", "'\\''")}'`;
  };
  let command = '';
  for (const [index, raw] of parts.raw.entries()) {
    // Backslashes are the shell's, but for the two that a template cannot do without.
    command += raw.replace(/\\(`|\$(?=\{))/g, '$1');
    if (index === values.length) break;
    const quote = openQuoteOf(command);
    if (quote === undefined)
      throw new realm.TypeError(
        'sh cannot quote a value in that place, such as a here-document. Put it in a shell variable first.',
      );
    command +=
      quote +
      [values[index]]
        .flat()
        .map(word)
        .join(quote ? "' '" : ' ') +
      quote;
  }
  return command;
}

/** The quote that is open at the end of a command, or ''. Undefined where quoting is not that simple. */
function openQuoteOf(command: string): string | undefined {
  let quote = '';
  for (let at = 0; at < command.length; at++) {
    const [character, pair] = [command[at], command.slice(at, at + 2)];
    if (quote === "'") quote = character === "'" ? '' : quote;
    else if (character === '\\') {
      if (++at === command.length) return undefined;
    } else if (
      character === '`' ||
      (quote ? pair === '$(' && !/^[^'"()]*\)/.test(command.slice(at + 2)) : pair === '<<')
    )
      return undefined;
    else if (quote) quote = character === '"' ? '' : quote;
    else if (character === "'" || character === '"') quote = character;
    else if (character === '#' && /(^|\s)$/.test(command.slice(0, at))) {
      at = command.indexOf('\n', at);
      if (at < 0) return undefined;
    }
  }
  return quote;
}
