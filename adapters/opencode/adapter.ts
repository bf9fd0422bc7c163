import { openConversation, withCommonProfile } from '../acp/adapter.ts';
import { AgentConnection } from '../acp/connection.ts';
import type { Traits } from '../acp/traits.ts';
import type { Adapter, Place } from '../common/adapter.ts';
import { opencode } from './cli.ts';
import { configFor } from './config.ts';
import { ModelCatalog } from './models.ts';
import { toolNotices } from './rules.ts';
import { Server } from './server.ts';
import { OpencodeSideChannel } from './side-channel.ts';

const TRAITS: Traits = {
  label: opencode.label,
  runsSlashCommands: true,
  announcesEarly: true,
  losesEarlyCancel: true,
  readsUnasked: true,
};

export const opencodeAdapter: Adapter = {
  async open(wanted, listener) {
    const launch = withCommonProfile(wanted, opencode);
    for (const text of toolNotices(launch)) listener.event({ type: 'notice', text });
    const server = await Server.reserve(launch.cwd);
    const sideChannel = new OpencodeSideChannel(server, launch, listener);
    return openConversation(server.serving(launch, configFor(launch)), listener, TRAITS, sideChannel);
  },

  async inspect(place) {
    const { version, catalog } = await probe(place);
    return { version, login: await catalog.login() };
  },

  models: async (place) => (await probe(place)).catalog.list(),
};

/** Makes no session, since opencode would keep it, and runs no plugin of the repository that it happens in. */
async function probe(place: Place) {
  const server = await Server.reserve(place.cwd);
  const agent = new AgentConnection(server.serving(place, { OPENCODE_DISABLE_PROJECT_CONFIG: '1' }), TRAITS);
  try {
    const { agentInfo } = await agent.initialize();
    return { version: agentInfo?.version, catalog: await ModelCatalog.load(server, place) };
  } finally {
    await agent.process.stop();
  }
}
