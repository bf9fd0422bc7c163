/** Whether a CLI, as a main agent, would get Squad's tools. */
import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { locate } from '../../adapters/process/locate.ts';
import { commandOf, MainAgentFiles } from '../install/main-agents/entries.ts';
import { hostsOf } from '../install/main-agents/main-agents.ts';
import { hostTarget, switchedOff } from '../install/main-agents/register.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { about, type Finding } from './finding.ts';

export interface Registration {
  state: 'registered' | 'outdated' | 'disabled' | 'broken' | 'none';
  finding?: Finding;
}

/** Undefined for a CLI that Squad has no installer for. */
export function registrationOf(invocation: Invocation, name: string): Registration | undefined {
  const host = hostsOf(invocation.env).find((candidate) => candidate.name === name);
  if (!host) return undefined;
  const say = about(name);
  const fix = `Run \`squad install ${name}\`.`;
  try {
    const files = new MainAgentFiles(host);
    const entries = [...files.entries(), ...files.formerEntries()];
    if (entries.length === 0) return { state: 'none', finding: say.note("It does not have Squad's tools.", fix) };
    for (const entry of entries) {
      const [program = '', ...args] = commandOf(entry.file.get([host.serversKey, entry.name]));
      const gone = locate(program, invocation.env.PATH) ? args.find(isMissingFile) : program;
      if (gone) {
        const message = `The server ${entry.name} in ${entry.file.path} runs ${gone}, which is not there.`;
        return { state: 'broken', finding: say.problem(message, fix) };
      }
      const off = switchedOff(host, entry);
      if (off) return { state: 'disabled', finding: say.note(off, 'Switch it on there.') };
    }
    if (hostTarget(host).install(invocation, {}).steps.length === 0) return { state: 'registered' };
    const message = 'Its entry or skill is not what this Squad would install.';
    return { state: 'outdated', finding: say.warning(message, `${fix} With --dry-run it shows what differs.`) };
  } catch (error) {
    return { state: 'broken', finding: say.refusal(error) };
  }
}

function isMissingFile(word: string): boolean {
  return isAbsolute(word) && !existsSync(word);
}
