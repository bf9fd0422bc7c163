/** The answers to the requests that a main agent makes at start. They are fixed when Squad is built. */
import type { Implementation, JSONRPCRequest, Prompt, ServerCapabilities, Tool } from '@modelcontextprotocol/server';
import { getPrompt } from './prompts.ts';

export interface Greeting {
  /** The protocol versions that begin with `initialize`, newest first. */
  versions: string[];
  /** The versions that have no handshake, and name themselves in each request. */
  modernVersions: string[];
  /** The extensions that are offered on those. */
  extensions: Record<string, object>;
  serverInfo: Implementation;
  capabilities: ServerCapabilities;
  instructions: string;
  tools: Tool[];
  prompts: Prompt[];
}

// The SDK has these names too, but loading it takes longer than the whole greeting.
const VERSION_KEY = 'io.modelcontextprotocol/protocolVersion';
const SERVER_INFO_KEY = 'io.modelcontextprotocol/serverInfo';

/** An upgrade changes the lists, so a host must not keep them for another server. */
const NOT_CACHED = { ttlMs: 0, cacheScope: 'private' };

/** Answers a request from the greeting, or gives undefined if the request needs the full server. */
export function greet(greeting: Greeting, request: JSONRPCRequest) {
  const version = request.params?._meta?.[VERSION_KEY];
  if (version === undefined || request.method === 'initialize') return greetOlder(greeting, request);
  // The SDK words the refusal of a version.
  if (!greeting.modernVersions.includes(version as string)) return undefined;
  const answer = greetModern(greeting, request);
  if (!answer?.result) return answer;
  return { result: { resultType: 'complete', ...answer.result, _meta: { [SERVER_INFO_KEY]: greeting.serverInfo } } };
}

function greetModern(greeting: Greeting, { method, params }: JSONRPCRequest): { result?: object } | undefined {
  const { modernVersions, extensions, instructions, tools, prompts } = greeting;
  switch (method) {
    case 'server/discover': {
      const capabilities = { ...greeting.capabilities, extensions };
      return { result: { supportedVersions: modernVersions, capabilities, instructions, ...NOT_CACHED } };
    }
    case 'tools/list':
      return { result: { tools, ...NOT_CACHED } };
    case 'prompts/list':
      return { result: { prompts, ...NOT_CACHED } };
    case 'prompts/get':
      return getPrompt(params);
    default:
      return undefined;
  }
}

function greetOlder(greeting: Greeting, { method, params }: JSONRPCRequest) {
  const { versions, serverInfo, capabilities, instructions, tools, prompts } = greeting;
  switch (method) {
    case 'initialize': {
      const protocolVersion = versions.find((version) => version === params?.protocolVersion) ?? versions[0];
      return { result: { protocolVersion, serverInfo, capabilities, instructions } };
    }
    case 'server/discover':
      // It names no version, so it is of none that has this method. The code sends the main agent on to `initialize`.
      return { error: { code: -32601, message: 'Use initialize', data: { supportedVersions: versions } } };
    case 'tools/list':
      return { result: { tools } };
    case 'prompts/list':
      return { result: { prompts } };
    case 'prompts/get':
      return getPrompt(params);
    case 'ping':
      return { result: {} };
    default:
      return undefined;
  }
}
