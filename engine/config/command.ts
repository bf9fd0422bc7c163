import { resolve } from 'node:path';
import { z } from 'zod';
import { fromJson } from '../base/index.ts';

const WORD = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\|&;<>$`])+/gs;
const QUOTING = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs;

function unquote(word: string): string {
  return word.replace(
    QUOTING,
    (_all, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? '',
  );
}

/** A program and its arguments: a list, or one string that is split as a shell would split it. */
export const command = z.preprocess(
  (value, context) => {
    const given = fromJson(value);
    if (typeof given !== 'string') return given;
    const [stray] = given.replace(WORD, '').trim();
    if (stray) {
      const message = `'"\\`.includes(stray)
        ? `has a ${stray} that nothing closes`
        : `is not run by a shell, so ${stray} would not work. Quote it, or name a script`;
      context.addIssue({ code: 'custom', message });
    }
    return given.match(WORD)?.map(unquote) ?? [];
  },
  z.array(z.string()).refine(([program]) => Boolean(program), 'must begin with a program'),
);

/** Makes the program's path absolute. A bare name is left for PATH. */
export function anchorCommand([program = '', ...rest]: string[], directory: string, userHome: string): string[] {
  if (program.startsWith('~/')) return [resolve(userHome, program.slice(2)), ...rest];
  return [program.includes('/') ? resolve(directory, program) : program, ...rest];
}
