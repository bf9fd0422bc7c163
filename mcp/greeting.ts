/** The answers to the requests that a main agent makes at start. They are fixed when Squad is built. */
import type {
  Implementation,
  JSONRPCRequest,
  Prompt,
  ServerCapabilities,
  Tool,
} from '@modelcontextprotocol/sdk/types.js';
import { getPrompt } from './prompts.ts';

export interface Greeting {
  /** The protocol versions that are supported, newest first. */
  versions: string[];
  serverInfo: Implementation;
  capabilities: ServerCapabilities;
  instructions: string;
  tools: Tool[];
  prompts: Prompt[];
}

/** Answers a request from the greeting, or gives undefined if the request needs the full server. */
export function greet({ versions, tools, prompts, ...about }: Greeting, { method, params }: JSONRPCRequest) {
  switch (method) {
    case 'initialize': {
      const protocolVersion = versions.find((version) => version === params?.protocolVersion) ?? versions[0];
      return { result: { protocolVersion, ...about } };
    }
    case 'server/discover':
      // This error code sends a newer main agent on to `initialize`. Met with silence, Codex goes without the tools.
      return {
        error: { code: -32601, message: 'Use initialize', data: { supportedVersions: versions } },
      };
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
