/**
 * A scripted model on loopback. A script is a function, sync or async, from a request (see request.js) to a step:
 *
 *   'words' or { text }                     the final answer; beside a tool call, the commentary before it
 *   { shell: 'command', escalate? }         `escalate` asks to leave the sandbox, where the CLI has one
 *   { write: { path, content } }
 *   { mcp: { server, tool, input } }
 *   { ask: { question, options } }          the CLI's own question tool
 *   { tool: { name, input } }               any tool, in the CLI's own spelling
 *   { error: { status, message?, type?, headers?, body? } }
 *
 * Any step may add `usage: { input, cached, output }` (input includes cached), `hold`: a promise to wait for, and
 * `isCutOff`, which ends the response at the model's limit of tokens. Over OpenAI's chat protocol, `also` lists more
 * steps whose tools are called in the same response.
 */
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { anthropicMessages } from './anthropic-messages.js';
import { gemini } from './gemini.js';
import { openaiChat } from './openai-chat.js';
import { openaiResponses } from './openai-responses.js';
import { normalise } from './request.js';

const PROTOCOLS = [openaiResponses, anthropicMessages, openaiChat, gemini];

export const DEFAULT_USAGE = { input: 100, cached: 0, output: 10 };

/** For `hold`: a step that waits until the test calls `release`. */
export function gate() {
  let release;
  const opened = new Promise((resolve) => {
    release = resolve;
  });
  return { opened, release };
}

/** A script that takes one step for each prompt, and then answers with what the tool returned. */
export const thenReport = (step) => (request) =>
  request.toolResults.length > 0 ? `tool said: ${request.toolResults.join('\n')}` : step;

export async function startModel(script = () => 'ok') {
  const arrivals = new EventEmitter().setMaxListeners(0);
  const scriptErrors = [];
  const model = {
    /** Without a path, such as http://127.0.0.1:1234. */
    url: '',
    /** May be replaced at any time. */
    script,
    requests: [],
    /** The first request, past or future, that matches. */
    async waitFor(matches = () => true) {
      while (!model.requests.some(matches)) await once(arrivals, 'request');
      return model.requests.find(matches);
    },
    /** Rethrows a script's error, which the CLI would otherwise swallow. */
    async close() {
      server.close();
      server.closeAllConnections();
      if (scriptErrors.length > 0) throw scriptErrors[0];
    },
  };

  async function serve(incoming, response) {
    const path = incoming.url.split('?')[0];
    const protocol = incoming.method === 'POST' && PROTOCOLS.find((candidate) => candidate.serves(path));
    // A CLI that is killed while it sends leaves half a body.
    const body = protocol && (await json(incoming).catch(() => undefined));
    if (!body) return sendJson(response, 404, { error: { message: `nothing at ${path}` } });
    const request = normalise(protocol, body, path, incoming.headers);
    model.requests.push(request);
    const scripted = model.script(request);
    arrivals.emit('request');
    const given = await scripted;
    const step = typeof given === 'string' ? { text: given } : given;
    await step.hold;
    if (step.error) {
      const { status, headers, body: errorBody, message = `scripted error ${status}`, type } = step.error;
      return sendJson(response, status, errorBody ?? protocol.errorBody({ status, message, type }), headers);
    }
    const frames = protocol.stream({ ...step, usage: { ...DEFAULT_USAGE, ...step.usage } }, request);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(frames.join(''));
  }

  const server = createServer((incoming, response) => {
    serve(incoming, response).catch((error) => {
      scriptErrors.push(error);
      sendJson(response, 400, { error: { message: `the script failed: ${error.message}` } });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  model.url = `http://127.0.0.1:${server.address().port}`;
  return model;
}

function sendJson(response, status, body, headers) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(typeof body === 'string' ? body : JSON.stringify(body));
}
