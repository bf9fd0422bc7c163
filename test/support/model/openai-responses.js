/** OpenAI Responses, with Codex's tool names. */
import { freshId, sse, textsOf } from './request.js';

export const openaiResponses = {
  name: 'openai-responses',
  serves: (path) => path.endsWith('/responses'),
  errorBody: ({ message, type }) => ({ error: { message, type, code: type } }),

  read(body) {
    const offered = [...(body.tools ?? []), ...body.input.flatMap((item) => item.tools ?? [])];
    return {
      model: body.model,
      effort: body.reasoning?.effort,
      tools: offered.flatMap((tool) => tool.tools ?? tool).map((tool) => tool.name ?? tool.type),
      entries: [{ role: 'system', text: body.instructions ?? '' }, ...body.input.flatMap(entriesOf)],
    };
  },

  stream(step) {
    const id = freshId('resp');
    const call = callOf(step);
    const events = [{ type: 'response.created', response: { id } }];
    if (step.text !== undefined) {
      const phase = call ? 'commentary' : 'final_answer';
      const item = { type: 'message', id: freshId('msg'), role: 'assistant', phase, content: [] };
      events.push(
        { type: 'response.output_item.added', item },
        { type: 'response.output_text.delta', item_id: item.id, delta: step.text },
        { type: 'response.output_item.done', item: { ...item, content: [{ type: 'output_text', text: step.text }] } },
      );
    }
    if (call) events.push({ type: 'response.output_item.done', item: { ...call, call_id: freshId('call') } });
    const { input, cached, output } = step.usage;
    const usage = {
      input_tokens: input,
      input_tokens_details: { cached_tokens: cached },
      output_tokens: output,
      total_tokens: input + output,
    };
    const ending = step.isCutOff
      ? { type: 'response.incomplete', response: { id, usage, incomplete_details: { reason: 'max_output_tokens' } } }
      : { type: 'response.completed', response: { id, usage } };
    return [...events, ending].map(sse);
  },
};

function entriesOf(item) {
  if (item.type?.endsWith('_call_output')) return [{ role: 'result', text: textsOf(item.output).join('\n') }];
  if (item.type?.endsWith('_call')) return [{ role: 'call', text: item.name }];
  const role = item.role === 'developer' ? 'system' : item.role;
  return textsOf(item.content).map((text) => ({ role, text }));
}

function callOf({ shell, escalate, write, mcp, ask, tool }) {
  if (shell) {
    const escalation = escalate && { sandbox_permissions: 'require_escalated', justification: 'The script says so' };
    return functionCall('exec_command', { cmd: shell, login: false, yield_time_ms: 30_000, ...escalation });
  }
  if (write) {
    const lines = write.content.replace(/\n$/, '').replace(/^/gm, '+');
    const input = `*** Begin Patch\n*** Add File: ${write.path}\n${lines}\n*** End Patch\n`;
    return { type: 'custom_tool_call', name: 'apply_patch', input };
  }
  if (mcp) return functionCall(mcp.tool, mcp.input, `mcp__${mcp.server.replaceAll('-', '_')}`);
  if (ask) {
    const options = ask.options.map((label) => ({ label, description: `Choose ${label}` }));
    const questions = [{ id: 'question', header: 'Question', question: ask.question, options }];
    return functionCall('request_user_input', { questions });
  }
  if (typeof tool?.input === 'string') return { type: 'custom_tool_call', ...tool };
  return tool && functionCall(tool.name, tool.input, tool.namespace);
}

function functionCall(name, input = {}, namespace = undefined) {
  return { type: 'function_call', name, namespace, arguments: JSON.stringify(input) };
}
