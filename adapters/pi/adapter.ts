import type { Adapter, Inspection, Place } from '../common/adapter.ts';
import { CliFailure } from '../common/failure.ts';
import { capture, versionOf } from '../process/cli-process.ts';
import { parseJsonLine } from '../process/lines.ts';
import { answeredInTime } from '../process/requests.ts';
import { Channel } from './channel.ts';
import { PiConversation } from './conversation.ts';
import { CANCELLED, isDialog } from './dialogs.ts';
import { type PiModel, type State, THINKING_LEVELS } from './protocol.ts';

const SESSION_ID = /^[a-z\d]([\w.-]*[a-z\d])?$/i;

export const piAdapter: Adapter = {
  async open(launch, listener) {
    if (launch.nativeId && !SESSION_ID.test(launch.nativeId)) {
      throw new CliFailure({ kind: 'conversation_lost', message: `${launch.nativeId} is no pi session id` });
    }
    const conversation = new PiConversation(launch, listener);
    await conversation.initialize();
    return conversation;
  },

  async inspect(place) {
    const [version, login] = await Promise.all([versionOf(place), loginOf(place).catch(() => 'unknown' as const)]);
    return { version, login };
  },

  async models(place) {
    const { models, state } = await probe(place);
    return models.map((model) => {
      const isDefault = idOf(model) === (state.model && idOf(state.model));
      const defaultEffort = isDefault && model.reasoning ? state.thinkingLevel : undefined;
      return { id: idOf(model), label: model.name, isDefault, efforts: effortsOf(model), defaultEffort };
    });
  },
};

const idOf = ({ provider, id }: PiModel) => `${provider}/${id}`;

/** A model has the levels above `high` only if it names them, and the others unless it rules them out. */
function effortsOf({ reasoning, thinkingLevelMap: named = {} }: PiModel): string[] | undefined {
  if (!reasoning) return undefined;
  return THINKING_LEVELS.filter((level) => (['xhigh', 'max'].includes(level) ? named[level] : named[level] !== null));
}

/** The models that pi has credentials for. This runs nothing of the repository that it happens in. */
async function probe(place: Place): Promise<{ models: PiModel[]; state: State }> {
  const channel: Channel = new Channel(place, ['--no-session', '--no-approve', '--no-mcp'], (message) => {
    if (message.type === 'extension_ui_request' && isDialog(message)) channel.answer(message.id, CANCELLED);
  });
  try {
    const asked = Promise.all([
      channel.command<{ models: PiModel[] }>('get_available_models'),
      channel.command<State>('get_state'),
    ]);
    const [{ models }, state] = await answeredInTime('pi', asked);
    return { models, state };
  } finally {
    await channel.process.stop();
  }
}

async function loginOf(place: Place): Promise<Inspection['login']> {
  const { models, state } = await probe(place);
  if (models.length === 0 || !state.model) return 'none';
  const { stdout } = await capture(place, [
    'auth',
    'check',
    '--provider',
    state.model.provider,
    '--json',
    '--no-refresh',
  ]);
  const authType = parseJsonLine<{ authType?: string }>(stdout)?.authType;
  if (!authType) return 'unknown';
  return authType === 'oauth' ? 'subscription' : 'api_key';
}
