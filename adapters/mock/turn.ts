import { DIRECTIVES, type ScriptedAction, type Tokens } from './directives.ts';
import { Reply } from './reply.ts';
import { INVALID_PARAMS, RpcError } from './rpc.ts';
import type { Script } from './script.ts';
import type { Session } from './session.ts';
import { Steers } from './steers.ts';

const USD_PER_TOKEN = 1e-6;
const tokensIn = (text: string) => Math.ceil(text.length / 4);

/** Saves a message, then runs its script or the rest of an unfinished one. */
export async function runTurn(session: Session, message: string, id: string | undefined) {
  if (session.running) throw new RpcError(INVALID_PARAMS, 'A turn is already running');
  const { journal } = session;
  journal.record({ event: 'prompt', text: message, id, ...session.settings });
  session.running = new AbortController();
  const { signal } = session.running;
  const script = journal.script as Script;
  const reply = new Reply(session, script);
  const tokens: Tokens = {};
  const steers = new Steers(journal);
  session.steers = steers;
  function nextDirective() {
    if (script.outputs.length === script.directives.length) steers.takeQueued();
    return script.directives[script.outputs.length];
  }
  const cancelled = new Promise<undefined>((resolve) => signal.addEventListener('abort', () => resolve(undefined)));
  try {
    for (let next = nextDirective(); next; next = nextDirective()) {
      const index = script.outputs.length;
      const reached = script.reached[index] ?? 0;
      const step: ScriptedAction = { ...next, session, script, steers, message, reply, signal, tokens, reached };
      const output = await Promise.race([DIRECTIVES[next.name](step), cancelled]);
      signal.throwIfAborted();
      // An answer is saved as its own step.
      if (script.outputs.length === index) journal.record({ event: 'step', text: output ?? '' });
      if (next.name === 'say') reply.flush();
    }
    reply.finish();
    return { stopReason: 'end_turn', usage: finish(session, message, reply.text, tokens) };
  } catch (error) {
    journal.record(signal.aborted ? { event: 'cancelled' } : { event: 'error', text: (error as Error).message });
    if (signal.aborted) return { stopReason: 'cancelled' };
    throw error;
  } finally {
    steers.dropQueued();
    session.running = undefined;
  }
}

function finish(session: Session, message: string, reply: string, tokens: Tokens) {
  const { input = session.journal.tokens + tokensIn(message), cached = 0, output = tokensIn(reply) } = tokens;
  const totalTokens = input + output;
  session.journal.record({
    event: 'end',
    text: reply,
    cost: tokens.cost ?? totalTokens * USD_PER_TOKEN,
    tokens: tokens.context ?? totalTokens,
  });
  session.reportSize();
  return { totalTokens, inputTokens: input, cachedReadTokens: cached, outputTokens: output };
}
