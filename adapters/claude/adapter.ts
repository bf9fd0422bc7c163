import type { Adapter, Inspection, Place } from '../common/adapter.ts';
import { CliFailure } from '../common/failure.ts';
import { capture, versionOf } from '../process/cli-process.ts';
import { parseJsonLine } from '../process/lines.ts';
import { answeredInTime } from '../process/requests.ts';
import { Channel } from './channel.ts';
import { ClaudeConversation } from './conversation.ts';
import type { Initialized } from './protocol.ts';

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

export const claudeAdapter: Adapter = {
  async open(launch, listener) {
    // Claude would take any other text for a title or a file to resume from.
    if (launch.nativeId && !UUID.test(launch.nativeId)) {
      throw new CliFailure({ kind: 'conversation_lost', message: `${launch.nativeId} is no Claude Code session id` });
    }
    const conversation = new ClaudeConversation(launch, listener);
    await conversation.initialize();
    return conversation;
  },

  async inspect(place) {
    const [version, login] = await Promise.all([versionOf(place), loginOf(place)]);
    return { version, login };
  },

  async models(place) {
    // Listing models must not run the servers and hooks of whatever repository it happens in.
    const channel = new Channel(place, [
      '--strict-mcp-config',
      '--setting-sources=user',
      '--settings={"disableAllHooks":true}',
    ]);
    try {
      const { models } = await answeredInTime('Claude Code', channel.control<Initialized>({ subtype: 'initialize' }));
      return models.map(({ value, displayName, supportedEffortLevels }) => ({
        id: value,
        label: displayName,
        isDefault: value === 'default',
        efforts: supportedEffortLevels,
      }));
    } finally {
      await channel.process.stop();
    }
  },
};

async function loginOf(place: Place): Promise<Inspection['login']> {
  const { stdout } = await capture(place, ['auth', 'status']);
  const status = parseJsonLine<{ loggedIn?: boolean; authMethod?: string }>(stdout);
  if (status?.loggedIn === undefined) return 'unknown';
  if (!status.loggedIn) return 'none';
  return /claude\.ai|oauth/.test(status.authMethod ?? '') ? 'subscription' : 'api_key';
}
