/** The part of the MCP server that runs tools. It is a bundle of its own, which `main.ts` loads at the first call. */

import { setImmediate as nextTick } from 'node:timers/promises';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  CallToolRequestSchema,
  type CompleteRequest,
  CompleteRequestSchema,
  type JSONRPCMessage,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/sdk/types.js';
import { within } from '../adapters/process/within.ts';
import { Home } from '../engine/base/index.ts';
import { loadAgents } from '../engine/config/index.ts';
import { version } from '../package.json';
import { compileEagerly } from '../workers/processes/eager-compiler.ts';
import { AGENT_SQUAD_SERVER } from './agent-squad/tools.ts';
import { Calls } from './calls.ts';
import type { Greeting } from './greeting.ts';
import { GUIDE } from './guide.ts';
import { listPrompts } from './prompts.ts';
import { describeTool } from './tools/describe.ts';
import { TOOLS } from './tools/table.ts';

const serverFor = (asAgentSquad: boolean) => (asAgentSquad ? AGENT_SQUAD_SERVER : { name: 'squad', tools: TOOLS });
const capabilities = { tools: {}, prompts: {}, completions: {}, experimental: { 'claude/channel': {} } };
/** The most completions that the protocol allows in one answer. */
const MAX_COMPLETIONS = 100;

/** How long calls may go on after the main agent has left, so a last request is stored even if the stack must start. */
const FINISH_MS = 30_000;

export interface Shim {
  receive(message: JSONRPCMessage): void;
  isBusy(): boolean;
  /** Ends every wait, and resolves once the calls have their answers. */
  finish(): Promise<void>;
}

export function greeting(asAgentSquad: boolean): Greeting {
  const tools = serverFor(asAgentSquad).tools.map(describeTool);
  const serverInfo = { name: serverFor(asAgentSquad).name, version };
  return {
    versions: SUPPORTED_PROTOCOL_VERSIONS,
    serverInfo,
    capabilities,
    instructions: GUIDE,
    tools,
    prompts: listPrompts(),
  };
}

/** Completes a prompt's argument. Only agents' names are offered: they are in files, while jobs' ids need the stack. */
function complete({ argument: { name, value } }: CompleteRequest['params']) {
  const agents = name === 'agent' ? loadAgents(Home.of(process.env), process.cwd(), process.env).agents : [];
  const names = agents
    .map((agent) => agent.name)
    .filter((known) => known.toLowerCase().startsWith(value.toLowerCase()));
  return { values: names.slice(0, MAX_COMPLETIONS), hasMore: names.length > MAX_COMPLETIONS };
}

export function startShim(clientName: string, asAgentSquad: boolean, send: (message: JSONRPCMessage) => void): Shim {
  compileEagerly();
  const calls = new Calls(clientName, serverFor(asAgentSquad).tools);
  const server = new Server({ name: serverFor(asAgentSquad).name, version }, { capabilities });
  server.setRequestHandler(CallToolRequestSchema, ({ params }, request) => calls.answer(params, request));
  server.setRequestHandler(CompleteRequestSchema, ({ params }) => ({ completion: complete(params) }));
  const transport: Transport = { start: async () => {}, close: async () => {}, send: async (message) => send(message) };
  const connected = server.connect(transport);
  return {
    receive: (message) => void connected.then(() => transport.onmessage?.(message)),
    isBusy: () => calls.isBusy(),
    async finish() {
      // The SDK takes a few promise steps to hand a request over, and again to send its answer.
      await nextTick();
      await within(FINISH_MS, calls.finish());
      await nextTick();
    },
  };
}
