import { acpAdapter } from '../acp/adapter.ts';
import type { Adapter, Launch, Listener, Model, Place } from '../common/adapter.ts';
import { classify } from '../common/classify.ts';
import { CliFailure } from '../common/failure.ts';
import { capture, versionOf } from '../process/cli-process.ts';
import { PrintConversation } from './print.ts';
import { savedConversation } from './record.ts';
import { checkEnforceable, profileFlags, wayOf } from './ways.ts';

/** For each profile: how Squad answers agy's permission requests, and the mode that decides which it makes. */
const OVER_ACP: Record<string, { answers: string; mode: string }> = {
  antigravity_sandbox: { answers: 'readonly', mode: 'auto' },
  antigravity_auto: { answers: 'auto', mode: 'auto' },
  antigravity_prompt: { answers: 'prompt', mode: 'default' },
  antigravity_readonly: { answers: 'readonly', mode: 'plan' },
};

const TRAITS = { label: 'Antigravity', runsSlashCommands: true };
const SIGNED_OUT = /(sign|log)(ged|ed)?.?(in|out)\b|authenticat/i;

const withAcp = (place: Place, flags: string[] = []) => ({ ...place, command: [...place.command, 'acp', ...flags] });

export const antigravityAdapter: Adapter = {
  async open(launch, listener) {
    const version = await versionOf(launch);
    checkEnforceable(launch, version);
    const way = wayOf(version);
    return way === 'acp' ? openOverAcp(launch, listener) : new PrintConversation(launch, listener, way);
  },

  async inspect(place) {
    const version = await versionOf(place);
    if (wayOf(version) === 'acp') return { ...(await acpAdapter(TRAITS).inspect(withAcp(place))), version };
    const { code, stdout, stderr } = await capture(place, ['models']);
    return { version, login: code !== 0 && SIGNED_OUT.test(stderr + stdout) ? 'none' : 'unknown' };
  },

  async models(place) {
    return wayOf(await versionOf(place)) === 'acp' ? acpAdapter(TRAITS).models(withAcp(place)) : printedModels(place);
  },
};

function openOverAcp(launch: Launch, listener: Listener) {
  const { answers = '', mode = '' } = OVER_ACP[launch.profile] ?? {};
  // agy may have been updated since print mode began this conversation.
  const nativeId = savedConversation(launch)?.id ?? launch.nativeId;
  const underOwnName = (text: string) => text.replace(`Denied under ${answers}:`, `Denied under ${launch.profile}:`);
  return acpAdapter({ ...TRAITS, modes: { [answers]: mode } }).open(
    { ...launch, ...withAcp(launch, profileFlags(launch)), nativeId, profile: answers },
    {
      ask: (questions) => listener.ask(questions),
      event: (event) => listener.event(event.type === 'notice' ? { ...event, text: underOwnName(event.text) } : event),
    },
  );
}

async function printedModels(place: Place): Promise<Model[]> {
  const { code, stdout, stderr } = await capture(place, ['models']);
  if (code !== 0) throw new CliFailure(classify(`agy models failed: ${stderr || stdout}`));
  return [...stdout.matchAll(/^(\S+)\t(.+)$/gm)].map(([, id = '', label]) => ({ id, label }));
}
