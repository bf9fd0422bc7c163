import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { acpAdapter, openConversation, withCommonProfile } from '../acp/adapter.ts';
import type { Traits } from '../acp/traits.ts';
import { type Adapter, MCP_TOOL_TIMEOUT_MS, type Place } from '../common/adapter.ts';
import { invalid } from '../common/failure.ts';
import { kimi } from './cli.ts';
import { withFreeAnswers } from './free-answers.ts';
import { KimiSideChannel } from './side-channel.ts';
import { kimiHome } from './wire.ts';

const TRAITS: Traits = {
  label: kimi.label,
  // Its `auto` mode takes the question tool away, and a resumed session hides which mode it is in.
  modes: { auto: 'default', prompt: 'default', readonly: 'default' },
  runsSlashCommands: true,
  announcesEarly: true,
  losesEarlyCancel: true,
  readsUnasked: true,
  hasFewModels: true,
  // It approves its own edits anywhere in a git work tree.
  writesUnasked: true,
};

const FEW_RETRIES = { KIMI_LOOP_MAX_ATTEMPTS_PER_STEP: '3', KIMI_CODE_INFINITE_RETRY: '0' };
/** Either would have Kimi work on after its job: a schedule by starting turns, and a task by outliving the process. */
const NOTHING_LEFT_RUNNING = { KIMI_DISABLE_CRON: '1', KIMI_CODE_BACKGROUND_KEEP_ALIVE_ON_EXIT: '0' };
const PATIENT_TOOLS = { KIMI_MCP_TOOL_TIMEOUT_MS: String(MCP_TOOL_TIMEOUT_MS) };

const generic = acpAdapter(TRAITS);

const overAcp = <T extends Place>(place: T, env?: object): T => ({
  ...place,
  command: [...place.command, 'acp'],
  env: { ...place.env, ...FEW_RETRIES, ...NOTHING_LEFT_RUNNING, ...env },
});

export const kimiAdapter: Adapter = {
  async open(wanted, listener) {
    if (wanted.tools) {
      throw invalid('Kimi Code cannot be held to a list of tools. Use the readonly profile, or another CLI');
    }
    const launch = overAcp(withCommonProfile(wanted, kimi), wanted.mcpServers?.length ? PATIENT_TOOLS : {});
    return withFreeAnswers(listener, (asker) =>
      openConversation(launch, asker, TRAITS, new KimiSideChannel(launch, listener)),
    );
  },

  async inspect(place) {
    const { version, login } = await generic.inspect(overAcp(place));
    if (login === 'none') return { version, login };
    const tokens = await readdir(join(kimiHome(place), 'credentials')).catch(() => []);
    return { version, login: tokens.some((file) => /^kimi-code.*\.json$/.test(file)) ? 'subscription' : 'api_key' };
  },

  models: (place) => generic.models(overAcp(place)),
};
