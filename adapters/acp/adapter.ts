import { methods } from '@agentclientprotocol/sdk';
import type { Adapter, Cli, Conversation, Launch, Listener, Model, Place } from '../common/adapter.ts';
import { CliFailure, failureOf, invalid } from '../common/failure.ts';
import { ANSWERING } from './cli.ts';
import { AgentConnection } from './connection.ts';
import { AcpConversation } from './conversation.ts';
import { AgentError } from './errors.ts';
import { Session } from './session.ts';
import { modelsInTurn, modelsOf, type Offer } from './settings.ts';
import type { SideChannel } from './side-channel.ts';
import type { Traits } from './traits.ts';

export function acpAdapter(traits: Traits): Adapter {
  return {
    open: (launch, listener) => openConversation(launch, listener, traits),

    async inspect(place) {
      const { version, refusal } = await probe(place, traits);
      return { version, login: refusal?.failure.kind === 'auth' ? 'none' : 'unknown' };
    },

    async models(place) {
      const { models, refusal } = await probe(place, traits);
      if (!models) throw refusal;
      return models;
    },
  };
}

/** The launch's profile is `auto`, `prompt` or `readonly`. */
export async function openConversation(
  launch: Launch,
  listener: Listener,
  traits: Traits,
  sideChannel?: SideChannel,
): Promise<Conversation> {
  if (!ANSWERING.includes(launch.profile)) throw invalid(`${traits.label} has no profile ${launch.profile}`);
  const agent = new AgentConnection(launch, traits, traits.writesUnasked && launch.profile !== 'auto');
  try {
    const { agentCapabilities } = await agent.initialize();
    const session = new Session(agent, agentCapabilities ?? {}, launch, sideChannel);
    const conversation = new AcpConversation(agent, session, launch, listener, sideChannel);
    await session.open();
    return conversation;
  } catch (error) {
    await agent.process.stop();
    throw new CliFailure(failureOf(error));
  }
}

/** The launch with one of a CLI's own profiles replaced by the way in which its requests are to be answered. */
export function withCommonProfile(launch: Launch, { profiles }: Cli): Launch {
  const level = profiles[launch.profile]?.level;
  return { ...launch, profile: level === 'full' ? 'auto' : (level ?? launch.profile) };
}

/** ACP tells of logins and models only when a session is made, so this makes one and deletes it if it can. */
async function probe(
  place: Place,
  traits: Traits,
): Promise<{ version?: string; models?: Model[]; refusal?: CliFailure }> {
  const agent = new AgentConnection(place, traits);
  const { session } = methods.agent;
  let version: string | undefined;
  try {
    const { agentInfo, agentCapabilities } = await agent.initialize();
    version = agentInfo?.version;
    const offer = await agent.setUp<Offer & { sessionId: string }>(session.new, { cwd: place.cwd, mcpServers: [] });
    const models = traits.hasFewModels ? await modelsInTurn(agent, offer.sessionId, offer) : modelsOf(offer);
    if (agentCapabilities?.sessionCapabilities?.delete) {
      await agent.setUp(session.delete, { sessionId: offer.sessionId }).catch(() => {});
    }
    return { version, models };
  } catch (error) {
    const isLoggedOut = error instanceof CliFailure && error.failure.kind === 'auth';
    if (error instanceof AgentError || (traits.loginPrompt && isLoggedOut)) return { version, refusal: error };
    throw error;
  } finally {
    await agent.process.stop();
  }
}
