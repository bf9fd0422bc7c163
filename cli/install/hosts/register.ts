/** A coding CLI as a target of `squad install`: its MCP entry, the skill and, if asked for, the approval. */
import { agentSquadProgram } from '../../../adapters/programs.ts';
import { SquadError } from '../../../engine/errors.ts';
import { TOOLS } from '../../../mcp/tools/table.ts';
import type { Path } from '../edit/syntax.ts';
import type { Target } from '../target.ts';
import { type Entry, type Flavour, HostFiles, writeEntry } from './entries.ts';
import { hasHooks, removeHooks, writeHooks } from './hooks.ts';
import type { Host } from './hosts.ts';
import { installSkill, removeSkill, skillNotes } from './skill.ts';

const FLAVOURS: Flavour[] = ['squad', 'agent-squad'];
const ACTING_TOOLS = TOOLS.filter(({ effect }) => effect === 'acts').map(({ name }) => name);

export function hostTarget(host: Host): Target {
  return {
    name: host.name,

    install({ home, env }, { approve, hooks, timeoutMs }) {
      const files = new HostFiles(host);
      const present = files.entries();
      const former = files.formerEntries();
      const entries = present.length > 0 ? present : [newEntry(files, former[0])];
      for (const { file, name } of former) file.remove([host.serversKey, name]);
      for (const entry of entries) {
        writeEntry(host, entry, { home, env, timeoutMs });
        for (const path of readOnlyRules(host, entry)) if (!entry.file.get(path)) entry.file.set(path, 'ask');
        if (approve) setApproval(files, entry, true);
      }
      const { hooksFile } = host;
      const hookNotes = hooksFile && (hooks || hasHooks(hooksFile)) ? writeHooks(files.open(hooksFile), home, env) : [];
      const flavours = [...new Set(entries.map(({ flavour }) => flavour))];
      const steps = [...files.steps(), ...flavours.flatMap((flavour) => installSkill(host, flavour))];
      const named = `as the MCP server ${entries.map(({ name }) => name).join(' and ')}`;
      const asks = !approve && host.approval && present.length === 0;
      return {
        steps,
        firstFound: present.length > 0 ? undefined : entries.map((entry) => approvalFile(host, entry)),
        outcome: [
          steps.length > 0
            ? `Squad is installed in ${host.name}, ${named}. It loads when ${host.name} next starts.`
            : `Squad is already installed in ${host.name}, ${named}.`,
          ...hookNotes,
          ...entries.flatMap((entry) => switchedOff(host, entry) ?? []),
          ...flavours.flatMap((flavour) => skillNotes(host, flavour)),
          ...(asks ? [`To let ${host.name} call Squad's tools without asking, install with --approve.`] : []),
        ],
      };
    },

    uninstall({ home }, { hooks }) {
      const files = new HostFiles(host, home);
      if (host.hooksFile && hasHooks(host.hooksFile)) removeHooks(files.open(host.hooksFile));
      if (hooks) {
        const steps = files.steps();
        return { steps, outcome: [`Squad's hooks are ${steps.length > 0 ? 'removed from' : 'not in'} ${host.name}.`] };
      }
      for (const entry of [...files.entries(), ...files.formerEntries()]) {
        setApproval(files, entry, false);
        for (const path of readOnlyRules(host, entry)) if (entry.file.get(path) === 'ask') entry.file.unset(path);
        entry.file.takeOut([host.serversKey, entry.name]);
      }
      const steps = [...files.steps(), ...FLAVOURS.flatMap((flavour) => removeSkill(host, flavour))];
      return { steps, outcome: [`Squad is ${steps.length > 0 ? 'removed from' : 'not installed in'} ${host.name}.`] };
    },
  };
}

export function switchedOff(host: Host, { file, name }: Entry): string | undefined {
  const held = (key: string) => file.get([host.serversKey, name, key]);
  if (held('enabled') !== false && held('disabled') !== true) return undefined;
  return `The server ${name} is switched off in ${file.path}.`;
}

function newEntry(files: HostFiles, former?: Entry): Entry {
  const { host } = files;
  const candidates = host.files.map((path) => files.open(path));
  const flavour = former?.flavour ?? (agentSquadProgram() ? 'agent-squad' : 'squad');
  const name = former?.name ?? flavour;
  const taken = candidates.find((file) => file.get([host.serversKey, name]) !== undefined);
  if (taken) {
    throw new SquadError(
      'config_invalid',
      `${taken.path} already has another MCP server called ${name}.`,
      'Rename or remove that one, and try again.',
    );
  }
  return { file: candidates.reduce((first, next) => (first.exists ? first : next)), name, flavour };
}

/** A mode that has one verdict for all tools, as in `permission: ask`, needs no rule for Squad's. */
function readOnlyRules({ readOnlyRule }: Host, { file, name }: Entry): Path[] {
  const paths = ACTING_TOOLS.flatMap((tool) => (readOnlyRule ? [readOnlyRule(name, tool)] : []));
  return paths.filter((path) => typeof file.get(path.slice(0, -1)) !== 'string');
}

function approvalFile({ approval }: Host, { name, file }: Entry): string {
  return approval?.(name).file?.[0] ?? file.path;
}

function setApproval(files: HostFiles, entry: Entry, granted: boolean): void {
  const approval = files.host.approval?.(entry.name);
  if (!approval) return;
  const file = approval.file ? files.open(...approval.file) : entry.file;
  if ('item' in approval) file[granted ? 'include' : 'exclude'](approval.path, approval.item);
  else if (granted) file.set(approval.path, approval.value);
  else if (file.get(approval.path) === approval.value) file.unset(approval.path);
}
