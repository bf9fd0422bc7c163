import type { Launch } from '../common/adapter.ts';

export const READING_TOOLS = ['read', 'grep', 'find', 'ls'];
export const BUILT_IN_TOOLS = [...READING_TOOLS, 'bash', 'edit', 'write'];

/** How the names of the tools of the servers that Squad hands over begin. */
export function handedOverPrefixes({ mcpServers = [] }: Launch): string[] {
  return mcpServers.map(({ name }) => `mcp__${name.replace(/\W/g, '_')}__`);
}
