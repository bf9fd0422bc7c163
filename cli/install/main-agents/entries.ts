/** Squad's entries among a main agent's MCP servers: finding them, and what they should hold. */

import { programPath } from '../../../adapters/common/programs.ts';
import { type Environment, formatDuration, type Home, isMap, parseDuration } from '../../../engine/base/index.ts';
import { SettingsFile } from '../edit/settings-file.ts';
import type { Syntax } from '../edit/syntax.ts';
import { foundAs } from '../targets/found.ts';
import { forwardedVariables } from './forwarded.ts';
import type { MainAgentCli } from './main-agents.ts';

const USUAL_TIMEOUT_MS = parseDuration('10m');
/** The rest of a call's time is for its answer to arrive. */
const WAIT_SHARE = 0.8;
const SHIM = /(?:^|\/)((?:agent-)?squad)-mcp(?:\.cjs)?$/;

/** Which of the two shims an entry runs. The skill beside it has the same name. */
export type ProgramFamily = 'squad' | 'agent-squad';

export interface ServerEntry {
  file: SettingsFile;
  name: string;
  family: ProgramFamily;
}

/** A main agent's files, each read once, so that all edits of one file make one step. */
export class MainAgentFiles {
  private readonly opened = new Map<string, SettingsFile>();

  /** With `home`, each file knows how `install` found it. */
  constructor(
    readonly mainAgent: MainAgentCli,
    private readonly home?: Home,
  ) {}

  open(path: string, syntax: Syntax = this.mainAgent.syntax): SettingsFile {
    const file = this.opened.get(path) ?? new SettingsFile(path, syntax, this.home && foundAs(this.home, path));
    this.opened.set(path, file);
    return file;
  }

  entries(paths = this.mainAgent.files): ServerEntry[] {
    return paths.flatMap((path) => {
      const file = this.open(path);
      const servers = file.get([this.mainAgent.serversKey]);
      return Object.entries(isMap(servers) ? servers : {}).flatMap(([name, server]) => {
        const shim = commandOf(server).flatMap((word) => SHIM.exec(word)?.[1] ?? [])[0];
        // Agent Squad built from source may be registered by any path.
        const family = (shim ?? (name === 'agent-squad' && name)) as ProgramFamily | false;
        return family ? [{ file, name, family }] : [];
      });
    });
  }

  formerEntries(): ServerEntry[] {
    return this.entries(this.mainAgent.formerFile ? [this.mainAgent.formerFile] : []);
  }

  steps() {
    return [...this.opened.values()].flatMap((file) => file.steps());
  }
}

export function commandOf(server: unknown): string[] {
  return isMap(server) ? [server.command, server.args].flat().filter((word) => typeof word === 'string') : [];
}

/** Keeps the entry's name, on which prompts and permissions depend, and whatever the user has added to it. */
export function writeEntry(
  mainAgent: MainAgentCli,
  { file, name, family }: ServerEntry,
  { home, env, timeoutMs }: { home: Home; env: Environment; timeoutMs?: number },
): void {
  const path = [mainAgent.serversKey, name];
  const held = (...keys: string[]) => file.get([...path, ...keys]);
  const { key, unitMs } = mainAgent.timeout;
  const timeout = timeoutMs ? Math.ceil(timeoutMs / unitMs) : Number(held(key)) || USUAL_TIMEOUT_MS / unitMs;
  const ownWait = timeoutMs ? undefined : held(mainAgent.envKey, 'SQUAD_MAX_WAIT');
  const waitMs = Math.min(
    Math.round(timeout * unitMs * WAIT_SHARE),
    mainAgent.longestWaitMs ?? Number.POSITIVE_INFINITY,
  );
  const { forwardKey } = mainAgent;
  const forwarded = forwardKey ? forwardedVariables(home, env, file) : [];
  file.set(path, {
    ...mainAgent.launch([process.execPath, programPath(`${family}-mcp`)]),
    ...Object.fromEntries(Object.entries(mainAgent.defaults ?? {}).filter(([given]) => held(given) === undefined)),
    [key]: timeout,
    ...(forwardKey && { [forwardKey]: held(forwardKey) ?? forwarded }),
    [mainAgent.envKey]: {
      SQUAD_MAX_WAIT: isShorter(ownWait, timeout * unitMs) ? ownWait : formatDuration(waitMs),
      SQUAD_HOME: home.isUsual(env) ? undefined : home.root,
    },
  });
  if (forwardKey) for (const variable of forwarded) file.include([...path, forwardKey], variable);
}

function isShorter(duration: unknown, thanMs: number): boolean {
  try {
    return typeof duration === 'string' && parseDuration(duration) < thanMs;
  } catch {
    return false;
  }
}
