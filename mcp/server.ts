/** The part of the MCP server that runs tools. It is a bundle of its own, which `main.ts` loads at the first call. */

import { setImmediate as nextTick } from 'node:timers/promises';
import {
  type CompleteRequest,
  type JSONRPCMessage,
  type JSONRPCRequest,
  McpServer,
  SUPPORTED_PROTOCOL_VERSIONS,
  type Transport,
} from '@modelcontextprotocol/server';
import { TASKS_EXTENSION_ID, type TaskAccess, TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { within } from '../adapters/process/within.ts';
import { Home } from '../engine/base/index.ts';
import { loadAgents } from '../engine/config/index.ts';
import { version } from '../package.json';
import { compileEagerly } from '../workers/processes/eager-compiler.ts';
import { AGENT_SQUAD_SERVER } from './agent-squad/tools.ts';
import { Calls } from './calls.ts';
import { Delivery } from './delivery.ts';
import type { Greeting } from './greeting.ts';
import { GUIDE } from './guide.ts';
import { type Handshake, type Host, hostOf } from './host.ts';
import { Link } from './link.ts';
import { listPrompts } from './prompts.ts';
import { Tasks } from './tasks.ts';
import { describeTool } from './tools/describe.ts';
import { TOOLS } from './tools/table.ts';

const serverFor = (asAgentSquad: boolean) =>
  asAgentSquad ? AGENT_SQUAD_SERVER : { name: 'squad', tools: TOOLS, keepsEveryField: false };
const capabilities = { tools: {}, prompts: {}, completions: {} };
const MODERN_VERSIONS = ['2026-07-28'];
/** The id under which the SDK is given the handshake, which the greeting has answered already. */
const REPLAYED = 'squad-replayed-initialize';
/** The most completions that the protocol allows in one answer. */
const MAX_COMPLETIONS = 100;

/** How long calls may go on after the main agent has left, so a last request is stored even if the stack must start. */
const FINISH_MS = 30_000;

export interface Shim {
  receive(message: JSONRPCMessage): void;
  /** Ends every wait, and resolves once the calls have their answers. */
  finish(): Promise<void>;
}

export function greeting(asAgentSquad: boolean): Greeting {
  const tools = serverFor(asAgentSquad).tools.map(describeTool);
  const serverInfo = { name: serverFor(asAgentSquad).name, version };
  return {
    versions: SUPPORTED_PROTOCOL_VERSIONS.filter((known) => !MODERN_VERSIONS.includes(known)),
    modernVersions: MODERN_VERSIONS,
    extensions: { [TASKS_EXTENSION_ID]: {} },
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

/** Serves the `tasks/` methods. The SDK tells its store nothing of a request but the principal, so that is the host. */
function tasksExtension(tasks: Tasks): TasksExtension {
  const hostIn = (access?: TaskAccess): Host => JSON.parse(access?.principal ?? '{}');
  return new TasksExtension(
    {
      create: () => Promise.reject(new Error('A task is begun from its work, by Tasks.begin.')),
      get: (id, access) => tasks.get(id, hostIn(access)),
      update: (id, responses, access) => tasks.update(id, responses, hostIn(access)),
      cancel: (id, access) => tasks.cancel(id, hostIn(access)),
    },
    { principal: (context) => JSON.stringify(hostOf(context)) },
  );
}

/** `initialize` is the request that a host of an older revision began with. */
export function startShim(
  initialize: JSONRPCRequest | undefined,
  asAgentSquad: boolean,
  send: (message: JSONRPCMessage) => void,
): Shim {
  compileEagerly();
  const { name, tools, keepsEveryField } = serverFor(asAgentSquad);
  const [link, delivery] = [new Link(), new Delivery(keepsEveryField)];
  const tasks = new Tasks(link, delivery);
  const calls = new Calls(tools, link, delivery, tasks);
  const transport: Transport = {
    start: async () => {},
    close: async () => {},
    send: async (message) => ('id' in message && message.id === REPLAYED ? undefined : send(message)),
  };
  serveStdio(
    () => {
      const mcp = new McpServer({ name, version }, { capabilities, extensions: [tasksExtension(tasks)] });
      mcp.server.setRequestHandler('tools/call', ({ params }, context) =>
        calls.answer(params, hostOf(context, initialize?.params as Handshake), context.mcpReq),
      );
      mcp.server.setRequestHandler('completion/complete', ({ params }) => ({ completion: complete(params) }));
      return mcp;
    },
    { transport },
  );
  if (initialize) transport.onmessage?.({ ...initialize, id: REPLAYED });
  return {
    receive: (message) => transport.onmessage?.(message),
    async finish() {
      // The SDK takes a few promise steps to hand a request over, and again to send its answer.
      await nextTick();
      await within(FINISH_MS, calls.finish());
      await nextTick();
    },
  };
}
