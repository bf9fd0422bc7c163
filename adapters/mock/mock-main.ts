/** The `mock` CLI: an ACP agent with no model, steered by directives in its prompt. See docs/mock.md. */
import { version } from '../../package.json';
import { AUTH_REQUIRED, INVALID_PARAMS, RpcError, serve } from './rpc.ts';
import { type Opening, Session } from './session.ts';
import { isStubborn } from './stubborn.ts';
import { runTurn } from './turn.ts';

interface Addressed {
  sessionId: string;
}

interface Message extends Addressed {
  prompt: { type: string; text?: string; mimeType?: string; data?: string }[];
  _meta?: { promptId?: string };
}

const sessions = new Map<string, Session>();

/** Each image becomes a line with its type and size, which the reply then echoes. */
function textOf({ prompt }: Message): string {
  return prompt
    .map(({ type, text = '', mimeType, data = '' }) =>
      type === 'image' ? `\n(${mimeType}, ${Buffer.byteLength(data, 'base64')} bytes)` : text,
    )
    .join('');
}

function sessionOf({ sessionId }: Addressed): Session {
  const session = sessions.get(sessionId);
  if (!session) throw new RpcError(INVALID_PARAMS, `Unknown session ${sessionId}`);
  return session;
}

function open(opening: Opening): Session {
  if (process.env.SQUAD_MOCK_LOGGED_OUT === '1') throw new RpcError(AUTH_REQUIRED, 'The mock is not logged in');
  const session = sessions.get(opening.sessionId ?? '') ?? new Session(opening);
  sessions.set(session.journal.id, session);
  return session;
}

function reopen(opening: Opening, { replays }: { replays: boolean }) {
  const session = open(opening);
  if (replays) session.replay();
  session.reportSize();
  return session.offer;
}

function leave(): void {
  if (isStubborn) return;
  for (const session of sessions.values()) session.running?.abort();
  // Lets each aborted turn record its end.
  setImmediate(() => process.exit(0));
}

process.stdin.on('end', leave);
process.stdout.on('error', leave);

serve({
  initialize: () => ({
    protocolVersion: 1,
    agentInfo: { name: 'squad-mock', version },
    agentCapabilities: {
      loadSession: true,
      promptCapabilities: { image: true },
      sessionCapabilities: { resume: {}, delete: {}, systemPrompt: {} },
    },
  }),
  'session/new': (opening: Opening) => open(opening).offer,
  'session/resume': (opening: Opening) => reopen(opening, { replays: false }),
  'session/load': (opening: Opening) => reopen(opening, { replays: true }),
  'session/delete': (params: Addressed) => {
    sessionOf(params).journal.delete();
    sessions.delete(params.sessionId);
  },
  'session/set_config_option': (params: Addressed & { configId: string; value: string }) => {
    const session = sessionOf(params);
    session.set(params.configId, params.value);
    return session.offer;
  },
  'session/prompt': (message: Message) => runTurn(sessionOf(message), textOf(message), message._meta?.promptId),
  'session/cancel': (params: Addressed) => {
    if (!isStubborn) sessionOf(params).running?.abort();
  },
  '_mock/steer': async (message: Message) => {
    const { running, steers } = sessionOf(message);
    return { accepted: running?.signal.aborted === false && (await steers?.offer(textOf(message))) };
  },
});
