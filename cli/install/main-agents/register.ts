/** A coding CLI as a target of `squad install`: its MCP entry, the skill and, if asked for, the approval. */

import { agentSquadProgram } from '../../../adapters/common/programs.ts';
import { SquadError } from '../../../engine/base/index.ts';
import { TOOLS } from '../../../mcp/tools/table.ts';
import type { Path } from '../edit/syntax.ts';
import type { Target } from '../targets/target.ts';
import { MainAgentFiles, type ProgramFamily, type ServerEntry, writeEntry } from './entries.ts';
import { hasHooks, removeHooks, writeHooks } from './hooks.ts';
import type { MainAgentCli } from './main-agents.ts';
import { installSkill, removeSkill, skillNotes } from './skill.ts';

const FLAVOURS: ProgramFamily[] = ['squad', 'agent-squad'];
const ACTING_TOOLS = TOOLS.filter(({ effect }) => effect === 'acts').map(({ name }) => name);

export function hostTarget(mainAgent: MainAgentCli): Target {
  return {
    name: mainAgent.name,

    install({ home, env }, { approve, hooks, timeoutMs }) {
      const files = new MainAgentFiles(mainAgent);
      const present = files.entries();
      const former = files.formerEntries();
      const entries = present.length > 0 ? present : [newEntry(files, former[0])];
      for (const { file, name } of former) file.remove([mainAgent.serversKey, name]);
      for (const entry of entries) {
        writeEntry(mainAgent, entry, { home, env, timeoutMs });
        for (const path of readOnlyRules(mainAgent, entry)) if (!entry.file.get(path)) entry.file.set(path, 'ask');
        if (approve) setApproval(files, entry, true);
      }
      const { hooksFile } = mainAgent;
      const hookNotes = hooksFile && (hooks || hasHooks(hooksFile)) ? writeHooks(files.open(hooksFile), home, env) : [];
      const flavours = [...new Set(entries.map(({ family }) => family))];
      const steps = [...files.steps(), ...flavours.flatMap((family) => installSkill(mainAgent, family))];
      const named = `as the MCP server ${entries.map(({ name }) => name).join(' and ')}`;
      const asks = !approve && mainAgent.approval && present.length === 0;
      return {
        steps,
        firstFound: present.length > 0 ? undefined : entries.map((entry) => approvalFile(mainAgent, entry)),
        outcome: [
          steps.length > 0
            ? `Squad is installed in ${mainAgent.name}, ${named}. It loads when ${mainAgent.name} next starts.`
            : `Squad is already installed in ${mainAgent.name}, ${named}.`,
          ...hookNotes,
          ...entries.flatMap((entry) => switchedOff(mainAgent, entry) ?? []),
          ...flavours.flatMap((family) => skillNotes(mainAgent, family)),
          ...(asks ? [`To let ${mainAgent.name} call Squad's tools without asking, install with --approve.`] : []),
        ],
      };
    },

    uninstall({ home }, { hooks }) {
      const files = new MainAgentFiles(mainAgent, home);
      if (mainAgent.hooksFile && hasHooks(mainAgent.hooksFile)) removeHooks(files.open(mainAgent.hooksFile));
      if (hooks) {
        const steps = files.steps();
        return {
          steps,
          outcome: [`Squad's hooks are ${steps.length > 0 ? 'removed from' : 'not in'} ${mainAgent.name}.`],
        };
      }
      for (const entry of [...files.entries(), ...files.formerEntries()]) {
        setApproval(files, entry, false);
        for (const path of readOnlyRules(mainAgent, entry)) if (entry.file.get(path) === 'ask') entry.file.unset(path);
        entry.file.takeOut([mainAgent.serversKey, entry.name]);
      }
      const steps = [...files.steps(), ...FLAVOURS.flatMap((family) => removeSkill(mainAgent, family))];
      return {
        steps,
        outcome: [`Squad is ${steps.length > 0 ? 'removed from' : 'not installed in'} ${mainAgent.name}.`],
      };
    },
  };
}

export function switchedOff(mainAgent: MainAgentCli, { file, name }: ServerEntry): string | undefined {
  const held = (key: string) => file.get([mainAgent.serversKey, name, key]);
  if (held('enabled') !== false && held('disabled') !== true) return undefined;
  return `The server ${name} is switched off in ${file.path}.`;
}

function newEntry(files: MainAgentFiles, former?: ServerEntry): ServerEntry {
  const { mainAgent } = files;
  const candidates = mainAgent.files.map((path) => files.open(path));
  const family = former?.family ?? (agentSquadProgram() ? 'agent-squad' : 'squad');
  const name = former?.name ?? family;
  const taken = candidates.find((file) => file.get([mainAgent.serversKey, name]) !== undefined);
  if (taken) {
    throw new SquadError(
      'config_invalid',
      `${taken.path} already has another MCP server called ${name}.`,
      'Rename or remove that one, and try again.',
    );
  }
  return { file: candidates.reduce((first, next) => (first.exists ? first : next)), name, family };
}

/** A mode that has one verdict for all tools, as in `permission: ask`, needs no rule for Squad's. */
function readOnlyRules({ readOnlyRule }: MainAgentCli, { file, name }: ServerEntry): Path[] {
  const paths = ACTING_TOOLS.flatMap((tool) => (readOnlyRule ? [readOnlyRule(name, tool)] : []));
  return paths.filter((path) => typeof file.get(path.slice(0, -1)) !== 'string');
}

function approvalFile({ approval }: MainAgentCli, { name, file }: ServerEntry): string {
  return approval?.(name).file?.[0] ?? file.path;
}

function setApproval(files: MainAgentFiles, entry: ServerEntry, granted: boolean): void {
  const approval = files.mainAgent.approval?.(entry.name);
  if (!approval) return;
  const file = approval.file ? files.open(...approval.file) : entry.file;
  if ('item' in approval) file[granted ? 'include' : 'exclude'](approval.path, approval.item);
  else if (granted) file.set(approval.path, approval.value);
  else if (file.get(approval.path) === approval.value) file.unset(approval.path);
}
