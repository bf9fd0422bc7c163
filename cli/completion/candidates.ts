/** What may come next on a command line, read from the commander program. It never starts the stack. */

import type { Argument, Command, Option } from 'commander';
import { BUILT_IN_CLIS } from '../../adapters/catalog.ts';
import { LEVELS } from '../../adapters/common/adapter.ts';
import { Home } from '../../engine/base/index.ts';
import { knownClis, loadHomeConfig } from '../../engine/config/index.ts';
import { JOB_STATES } from '../../engine/model/index.ts';
import { hostsOf } from '../install/main-agents/main-agents.ts';
import { FILES } from './scripts.ts';

type Candidate = [word: string, description?: string];

/** The placeholders that stand for a path, as in `--file <path>`. */
const PATH = /<(path|file|directory)>/;

/** Values that commander does not check itself, by flag or by argument. */
const VALUES: Record<string, () => readonly string[]> = {
  '--cli': cliNames,
  '--fallback': cliNames,
  '--profile': () => ['auto', ...LEVELS],
  '--state': () => JOB_STATES,
  '--store': () => ['private', 'compose', 'url'],
  '<target>': () => [...hostsOf(process.env).map(({ name }) => name), 'all', 'service'],
};

/** The last word is the one being typed, and may be empty. */
export function printCandidates(program: Command, typed: string[]): void {
  const words = splitAtEquals(typed);
  const partial = words.pop() ?? '';
  const found = candidatesAfter(program, words, partial);
  const lines = found === FILES ? [FILES] : found.filter(([word]) => word.startsWith(partial)).map((c) => c.join('\t'));
  for (const line of lines) process.stdout.write(`${line}\n`);
}

/** `--cli=co` is `--cli co`. Bash sends it as three words, and the other shells as one. */
function splitAtEquals(words: string[]): string[] {
  return words.flatMap((word, index) => {
    if (word === '=') return index === words.length - 1 ? [''] : [];
    return /^(--[^=]+)=(.*)$/s.exec(word)?.slice(1) ?? [word];
  });
}

function candidatesAfter(program: Command, words: string[], partial: string): Candidate[] | typeof FILES {
  let command = program;
  let position = 0;
  let awaited: Option | undefined;
  for (const word of words) {
    const child = command.commands.find((one) => one.name() === word);
    if (awaited) awaited = undefined;
    else if (/^-./.test(word))
      awaited = command.options.find((one) => one.required && [one.long, one.short].includes(word));
    else if (child) command = child;
    else if (word !== 'help' || command.commands.length === 0) position++;
  }

  if (awaited) return valuesOf(awaited, awaited.long ?? '', awaited.flags);
  const help = command.createHelp();
  if (partial.startsWith('-')) return help.visibleOptions(command).map((one) => [one.long ?? '', one.description]);
  if (command.commands.length > 0) {
    return position > 0 ? [] : help.visibleCommands(command).map((one) => [one.name(), one.description()]);
  }
  const argument = command.registeredArguments.find((one, index) => index === position || one.variadic);
  return argument ? valuesOf(argument, `<${argument.name()}>`) : [];
}

function valuesOf({ argChoices }: Option | Argument, name: string, usage = name): Candidate[] | typeof FILES {
  return PATH.test(usage) ? FILES : (argChoices ?? VALUES[name]?.() ?? []).map((value) => [value]);
}

function cliNames(): string[] {
  try {
    return knownClis(loadHomeConfig(Home.of(process.env), process.env)).map(({ name }) => name);
  } catch {
    // The command itself will say what is wrong with the config.
    return BUILT_IN_CLIS.map(({ name }) => name);
  }
}
