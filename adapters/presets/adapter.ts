import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { acpAdapter, openConversation } from '../acp/adapter.ts';
import type { SideChannel } from '../acp/side-channel.ts';
import type { Traits } from '../acp/traits.ts';
import type { Adapter, Cli, Launch, Listener, Place } from '../common/adapter.ts';
import { CliFailure, invalid } from '../common/failure.ts';
import { locateCli } from '../process/namesakes.ts';

/** What is added to a CLI's command and environment. */
interface Additions {
  args?: string[];
  env?: Record<string, string>;
}

/** How a preset is started and watched. */
interface Recipe extends Additions {
  traits: Omit<Traits, 'label'>;
  /** What one conversation adds, and the launch's fields that this replaces. It may refuse by throwing. */
  prepare?(launch: Launch): Additions & Pick<Partial<Launch>, 'mcpServers' | 'effort'>;
  sideChannel?(launch: Launch, listener: Listener): SideChannel;
}

export function presetAdapter(cli: Cli, recipe: Recipe): Adapter {
  const traits = { label: cli.label, runsSlashCommands: true, ...recipe.traits };
  const generic = acpAdapter(traits);

  function overAcp<T extends Place>(place: T, { args = [], env }: Additions = {}): T {
    const [program, ...leading] = place.command;
    const file = cli.versionLine ? locateCli({ ...cli, command: place.command }, place.env) : program;
    if (!file) throw new CliFailure({ kind: 'missing', message: `${cli.label}'s ${program} is not on the PATH` });
    const command = [file, ...leading, ...(recipe.args ?? []), ...args];
    return { ...place, command, env: { ...place.env, ...recipe.env, ...env } };
  }

  return {
    async open(wanted, listener) {
      if (wanted.tools) throw invalid(`${cli.label} cannot be held to a list of tools. Use another CLI`);
      // This is what `workspace` falls back to on a machine where no sandbox can run.
      if (wanted.profile === 'prompt' && !cli.profiles.prompt) {
        throw invalid(
          `${cli.label} edits files without asking, so it needs a sandbox, and none can run here. To run it unconfined, the user sets subagents.${cli.name}.profile to full`,
        );
      }
      const { args, env, ...replaced } = recipe.prepare?.(wanted) ?? {};
      const launch = overAcp({ ...wanted, ...replaced }, { args, env });
      return openConversation(launch, listener, traits, recipe.sideChannel?.(launch, listener));
    },
    inspect: async (place) => generic.inspect(overAcp(place)),
    models: async (place) => generic.models(overAcp(place)),
  };
}

/** Writes a file for the CLI to read at its start, and gives its path. What is not text is written as JSON. */
export function handOver({ stateDir }: Launch, name: string, content: string | object): string {
  const path = join(stateDir, name);
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content), { mode: 0o600 });
  return path;
}

/** The flag and its value as one word, so that the value is never read as a flag. */
export const flag = (name: string, value: string | undefined) => (value ? [`${name}=${value}`] : []);

/**
 * For Gemini CLI and its fork Qwen Code: the flag that leaves the user's servers out under `readonly`, since those may be
 * allowed to change things unasked. An empty list would not do that.
 */
export function onlyOwnServers({ profile, mcpServers = [] }: Launch): string[] {
  const names = mcpServers.map(({ name }) => name).join(',') || 'none';
  return profile === 'readonly' ? flag('--allowed-mcp-server-names', names) : [];
}
