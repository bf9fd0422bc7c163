/** The host is the coding CLI that runs the main agent. This is what one of its requests says about it. */
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type Implementation,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { declaresTasksExtension } from '@modelcontextprotocol/server/ext/tasks';

export interface Host {
  /** Its `clientInfo.name`. */
  name: string;
  /** The request's `_meta`, in which some hosts name the conversation and its mode. */
  meta?: Record<string, unknown>;
  /** It speaks 2026-07-28, where a server asks by its result and never by a request of its own. */
  isModern: boolean;
  takesTasks: boolean;
  /** It declares form elicitation. A headless host does so too, with nobody there to fill a form in. */
  showsForms: boolean;
}

/** What a host of an older revision said once, in `initialize`. */
export interface Handshake {
  clientInfo?: Partial<Implementation>;
  capabilities?: ClientCapabilities;
}

export function hostOf(context: ServerContext, handshake: Handshake = {}): Host {
  const envelope = context.mcpReq.envelope as Record<string, unknown> | undefined;
  const isModern = envelope?.[CLIENT_CAPABILITIES_META_KEY] !== undefined;
  const { clientInfo, capabilities } = isModern
    ? ({
        clientInfo: envelope[CLIENT_INFO_META_KEY],
        capabilities: envelope[CLIENT_CAPABILITIES_META_KEY],
      } as Handshake)
    : handshake;
  const elicitation = capabilities?.elicitation;
  return {
    name: String(clientInfo?.name ?? ''),
    meta: context.mcpReq._meta,
    isModern,
    takesTasks: declaresTasksExtension(context),
    // Elicitation with no mode named means forms.
    showsForms: Boolean(elicitation && (elicitation.form || !elicitation.url)),
  };
}
