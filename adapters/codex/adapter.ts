import type { Adapter, Inspection, Model, Place } from '../common/adapter.ts';
import { CliFailure, invalid } from '../common/failure.ts';
import { versionOf } from '../process/cli-process.ts';
import { answeredInTime } from '../process/requests.ts';
import { AppServer } from './app-server.ts';
import { codex } from './cli.ts';
import { CodexConversation } from './conversation.ts';
import { requestFailure } from './errors.ts';
import { listedModels } from './models.ts';
import { isSetUpByUser, isUngrantable } from './own-sandbox.ts';
import type { Account, ConfigReply } from './protocol.ts';
import { threadSettings, turnSettings, usesOwnSandbox } from './settings.ts';

export const codexAdapter: Adapter = {
  async open(launch, listener) {
    if (!Object.hasOwn(codex.profiles, launch.profile)) {
      throw invalid(`Codex has no profile ${launch.profile}`);
    }
    const server = new AppServer(launch);
    try {
      await server.initialize();
      const [login, config] = await Promise.all([
        loginOf(server),
        server.call<ConfigReply>('config/read', { cwd: launch.cwd }),
      ]);
      if (login === 'none') throw new CliFailure({ kind: 'auth', message: 'Codex is not logged in' });
      if (launch.wrapper && isSetUpByUser(config)) {
        // On macOS one sandbox cannot start inside another.
        await server.process.stop();
        return await codexAdapter.open({ ...launch, wrapper: undefined }, listener);
      }
      for (const { path } of usesOwnSandbox(launch) ? (launch.rules?.filter(isUngrantable) ?? []) : [])
        listener.event({
          type: 'notice',
          text: `Codex's own sandbox grants only folders, so ${path} stays read-only.`,
        });
      const conversation = new CodexConversation(server, launch, listener, turnSettings(launch));
      await conversation.openThread(threadSettings(launch, config));
      return conversation;
    } catch (error) {
      await server.process.stop();
      throw new CliFailure(requestFailure(error));
    }
  },

  async inspect(place) {
    const [version, login] = await Promise.all([
      versionOf(place),
      briefly(place, loginOf).catch(() => 'unknown' as const),
    ]);
    return { version, login };
  },

  models: (place) => briefly(place, listModels),
};

/** `codex login status` would call a working provider of the user's own logged out. */
async function loginOf(server: AppServer): Promise<Inspection['login']> {
  const { account, requiresOpenaiAuth } = await server.call<Account>('account/read', {});
  if (account) return account.type === 'chatgpt' ? 'subscription' : 'api_key';
  return requiresOpenaiAuth ? 'none' : 'api_key';
}

async function listModels(server: AppServer): Promise<Model[]> {
  return (await listedModels(server)).map((model) => ({
    id: model.id,
    label: model.displayName,
    isDefault: model.isDefault,
    efforts: model.supportedReasoningEfforts.map(({ reasoningEffort }) => reasoningEffort),
    defaultEffort: model.defaultReasoningEffort,
  }));
}

async function briefly<T>(place: Place, use: (server: AppServer) => Promise<T>): Promise<T> {
  const server = new AppServer(place);
  try {
    return await answeredInTime(
      'Codex',
      server.initialize().then(() => use(server)),
    );
  } catch (error) {
    throw new CliFailure(requestFailure(error));
  } finally {
    await server.process.stop();
  }
}
