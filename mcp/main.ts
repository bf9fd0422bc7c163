/** The `squad-mcp` program. Every conversation starts one and most never call a tool, so the server is loaded late. */

import { createRequire } from 'node:module';
import { finished } from 'node:stream';
import type { JSONRPCMessage, JSONRPCRequest } from '@modelcontextprotocol/server';
import { agentSquadProgram, programPath } from '../adapters/common/programs.ts';
import { LineSplitter, MAX_LINE_BYTES, parseJsonLine } from '../adapters/process/lines.ts';
import { jsonExcess } from '../engine/base/index.ts';
import { type Greeting, greet } from './greeting.ts';
import type * as Server from './server.ts';
import type { Shim } from './server.ts';

const asAgentSquad = agentSquadProgram() !== undefined;
const prefix = asAgentSquad ? 'agent-' : '';

const USAGE = `${prefix}squad-mcp is Squad's MCP server. A coding agent starts it and speaks to it over stdin and stdout.
To register it with your coding CLIs, run: ${prefix}squad install all`;

const load = createRequire(programPath('squad-mcp'));
const greeting: Greeting = load(asAgentSquad ? './agent-squad-mcp-greeting.json' : './mcp-greeting.json');

const [flag] = process.argv.slice(2);
if (flag === '-V' || flag === '--version') console.log(greeting.serverInfo.version);
else if (flag === '-h' || flag === '--help') console.log(USAGE);
else serve();

function serve(): void {
  let shim: Shim | undefined;
  let initialize: JSONRPCRequest | undefined;
  const send = (message: object) => void process.stdout.write(`${JSON.stringify(message)}\n`);
  const unreadable = (message: string) => send({ jsonrpc: '2.0', id: null, error: { code: -32700, message } });

  function receive(line: string): void {
    const excess = jsonExcess(line);
    if (excess) {
      send({ jsonrpc: '2.0', id: idOf(line), error: { code: -32600, message: `The message ${excess}` } });
      return;
    }
    const message = parseJsonLine<JSONRPCMessage>(line);
    if (!message) unreadable('The line is not a JSON-RPC message');
    else if ('method' in message && 'id' in message) request(message);
    else shim?.receive(message);
  }

  function request(message: JSONRPCRequest): void {
    if (message.method === 'initialize') initialize = message;
    const answer = greet(greeting, message);
    if (answer) send({ jsonrpc: '2.0', id: message.id, ...answer });
    else {
      shim ??= (load(programPath('mcp-server')) as typeof Server).startShim(initialize, asAgentSquad, send);
      shim.receive(message);
    }
  }

  if (process.stdin.isTTY) console.error(USAGE);
  process.stdout.on('error', () => process.exit(0));
  process.stderr.on('error', () => {});
  const lines = new LineSplitter(receive, () =>
    unreadable(`The message is over the limit of ${MAX_LINE_BYTES >> 20} MiB`),
  );
  process.stdin.on('data', (chunk: Buffer) => lines.push(chunk));
  finished(process.stdin, { writable: false }, async () => {
    lines.flush();
    await shim?.finish();
    process.stdout.write('', () => process.exit(0));
  });
}

/** Finds a request's id without parsing it, so the call can end. Main agents put it before the params, or last. */
function idOf(line: string): unknown {
  const [, id] =
    /^\{[^{[]*?"id": ?(\d+|"[\w-]*")/.exec(line.slice(0, 200)) ??
    /"id": ?(\d+|"[\w-]*")[^}\]]*\}\s*$/.exec(line.slice(-200)) ??
    [];
  return id === undefined ? null : id.startsWith('"') ? id.slice(1, -1) : Number(id);
}
