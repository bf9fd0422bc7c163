/** Anthropic Messages, with Claude Code's tool names. */
import { freshId, sse, textsOf } from './request.js';

const ERROR_TYPES = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
};

export const anthropicMessages = {
  name: 'anthropic-messages',
  serves: (path) => path.endsWith('/messages'),
  errorBody: ({ status, message, type }) => ({
    type: 'error',
    error: { type: type ?? ERROR_TYPES[status] ?? 'api_error', message },
  }),

  read: (body) => ({
    model: body.model,
    effort: body.output_config?.effort,
    tools: (body.tools ?? []).map(({ name }) => name).filter((name) => name !== 'DeferredToolPlaceholder'),
    entries: [{ role: 'system', content: body.system ?? [] }, ...body.messages].flatMap(entriesOf),
  }),

  stream(step, request) {
    const call = callOf(step);
    const blocks = [];
    if (step.text !== undefined)
      blocks.push([
        { type: 'text', text: '' },
        { type: 'text_delta', text: step.text },
      ]);
    if (call) {
      blocks.push([
        { type: 'tool_use', id: freshId('toolu'), name: call.name, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(call.input ?? {}) },
      ]);
    }
    const { input, cached, output } = step.usage;
    const usage = { input_tokens: input - cached, cache_read_input_tokens: cached, output_tokens: 1 };
    const message = {
      id: freshId('msg'),
      type: 'message',
      role: 'assistant',
      model: request.model,
      content: [],
      usage,
    };
    return [
      { type: 'message_start', message },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: 'content_block_start', index, content_block },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]),
      {
        type: 'message_delta',
        delta: { stop_reason: step.isCutOff ? 'max_tokens' : call ? 'tool_use' : 'end_turn' },
        usage: { output_tokens: output },
      },
      { type: 'message_stop' },
    ].map(sse);
  },
};

function entriesOf({ role, content }) {
  if (typeof content === 'string') return [{ role, text: content }];
  return content.flatMap((block) => {
    if (block.type === 'tool_result') return { role: 'result', text: textsOf(block.content).join('\n') };
    if (block.type === 'tool_use') return { role: 'call', text: block.name };
    return block.type === 'text' ? { role, text: block.text } : [];
  });
}

function callOf({ shell, write, mcp, ask, tool }) {
  if (shell) return { name: 'Bash', input: { command: shell } };
  if (write) return { name: 'Write', input: { file_path: write.path, content: write.content } };
  if (mcp) return { name: `mcp__${mcp.server}__${mcp.tool}`, input: mcp.input };
  if (ask) {
    const options = ask.options.map((label) => ({ label, description: `Choose ${label}` }));
    const questions = [{ header: 'Question', question: ask.question, options, multiSelect: false }];
    return { name: 'AskUserQuestion', input: { questions } };
  }
  return tool;
}
