/** Codex's tool items as Squad's events. */
import type { CliEvent } from '../common/adapter.ts';
import type { Item } from './protocol.ts';

function describe(item: Item): [name: string, summary?: string | null] | undefined {
  switch (item.type) {
    case 'commandExecution':
      return ['shell', item.command];
    case 'fileChange':
      return ['edit', item.changes?.map(({ path }) => path).join(', ')];
    case 'mcpToolCall':
      return [`mcp__${item.server}__${item.tool}`, JSON.stringify(item.arguments)];
    case 'webSearch':
      return ['web_search', item.query];
    case 'imageView':
      return ['view_image', item.path];
    case 'collabAgentToolCall':
      return [item.tool ?? 'agent', item.prompt];
    default:
      return undefined;
  }
}

export function toolStart(item: Item): CliEvent | undefined {
  const tool = describe(item);
  return tool && { type: 'tool_start', id: item.id, name: tool[0], summary: tool[1] ?? '' };
}

export function toolEnd(item: Item): CliEvent | undefined {
  const output =
    item.aggregatedOutput ?? item.error?.message ?? item.result?.content?.map(({ text }) => text).join('\n');
  const ok = (item.status ?? 'completed') === 'completed';
  return describe(item) && { type: 'tool_end', id: item.id, ok, output: output ?? '' };
}
