import type { Command } from 'commander';
import type { Invocation } from './invocation.ts';

export const SEE_HELP = 'Add --help to see what the command takes.';

/** Takes the command's arguments and then its flags. Gives the exit code, or nothing for success. */
// biome-ignore lint/suspicious/noConfusingVoidType: an async function that returns nothing gives Promise<void>
export type Handler = (invocation: Invocation, ...args: never[]) => Promise<number | void>;

/** Gives a command `--json` and its handler. The handler loads only when it runs, which keeps `--help` quick. */
export function handle(command: Command, load: () => Promise<Handler>): Command {
  return command.option('--json', 'print one JSON value').action(async (...args) => {
    const [{ Invocation }, handler] = await Promise.all([import('./invocation.ts'), load()]);
    // A command that has both a handler and subcommands, as `web` has, takes their `--json` as its own.
    const invocation = new Invocation(command.optsWithGlobals().json === true);
    try {
      process.exitCode = (await handler(invocation, ...(args as never[]))) ?? 0;
    } catch (error) {
      const { inTermsOfFlags } = await import('./flags.ts');
      const flags = command.options.flatMap(({ long }) => long ?? []);
      process.exitCode = invocation.refuse(inTermsOfFlags(error, flags));
    } finally {
      await invocation.close();
    }
  });
}

/** The flags of every command that lists work. */
export interface ListFlags {
  session?: string;
  all?: boolean;
  limit?: string;
}

export function listCommand(parent: Command, what: string): Command {
  return parent
    .command('ls')
    .description(`list ${what} in this repository`)
    .option('--session <id>', 'only this session')
    .option('--all', 'in every repository')
    .option('--limit <n>', 'at most this many (default: 50)');
}

export function listingOf({ session, all, limit }: ListFlags) {
  // The operation reads a number from text, and says what is wrong with it.
  return { session_id: session, all, limit: limit as number | undefined };
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
