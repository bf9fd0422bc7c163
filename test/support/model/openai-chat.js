/** OpenAI Chat Completions, which many CLIs speak, each with tool names of its own. */
import { dataFrame, freshId, textsOf } from './request.js';

const DIALECTS = {
  opencode: { shell: 'bash', write: 'write', path: 'filePath', ask: 'question', mcp: (...names) => names.join('_') },
  kimi: { shell: 'Bash', write: 'Write', path: 'path', ask: 'AskUserQuestion', mcp: prefixed },
  pi: { shell: 'bash', write: 'write', path: 'path', mcp: prefixed },
  qwen: { shell: 'run_shell_command', write: 'write_file', path: 'file_path', ask: 'ask_user_question', mcp: prefixed },
  copilot: {
    shell: 'bash',
    shellFields: { description: 'Run a command' },
    write: 'create',
    path: 'path',
    content: 'file_text',
    mcp: (...names) => names.join('-'),
  },
  droid: {
    shell: 'Execute',
    // The model rates its own command, and Droid goes by that rating.
    shellFields: { summary: 'Run a command', riskLevel: 'low', riskLevelReason: 'It is harmless' },
    write: 'Create',
    path: 'file_path',
    mcp: (...names) => names.join('___'),
  },
};

const USER_AGENTS = { opencode: /opencode/i, qwen: /^QwenCode/, droid: /^factory-cli/ };

export const openaiChat = {
  name: 'openai-chat',
  serves: (path) => path.endsWith('/chat/completions'),
  errorBody: ({ message, type }) => ({ error: { message, type, code: type } }),

  read: (body) => ({
    model: body.model,
    effort: body.reasoning_effort,
    tools: (body.tools ?? []).map((tool) => (tool.function ?? tool.custom).name),
    entries: body.messages.flatMap(entriesOf),
  }),

  stream(step, request) {
    const calls = [step, ...(step.also ?? [])].flatMap((each) => callOf(each, dialectOf(request)) ?? []);
    const deltas = [{ role: 'assistant', content: step.text ?? '' }];
    for (const [index, call] of calls.entries()) {
      const called = { name: call.name, arguments: JSON.stringify(call.input ?? {}) };
      deltas.push({ tool_calls: [{ index, id: freshId('call'), type: 'function', function: called }] });
    }
    const { input, cached, output } = step.usage;
    const usage = {
      prompt_tokens: input,
      prompt_tokens_details: { cached_tokens: cached },
      completion_tokens: output,
      total_tokens: input + output,
    };
    const chunk = { id: freshId('chatcmpl'), object: 'chat.completion.chunk', created: 1, model: request.model };
    const finish_reason = step.isCutOff ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop';
    const frames = [
      ...deltas.map((delta) => ({ ...chunk, choices: [{ index: 0, delta, finish_reason: null }] })),
      { ...chunk, choices: [{ index: 0, delta: {}, finish_reason }], usage },
    ];
    return [...frames.map(dataFrame), 'data: [DONE]\n\n'];
  },
};

function prefixed(server, tool) {
  return `mcp__${server}__${tool}`;
}

/** Some CLIs name themselves. Of the others, only Copilot has `view`, and only Kimi has capitals in its tools' names. */
function dialectOf({ headers, tools }) {
  const named = Object.keys(USER_AGENTS).find((name) => USER_AGENTS[name].test(headers['user-agent'] ?? ''));
  if (named) return DIALECTS[named];
  if (tools.includes('view')) return DIALECTS.copilot;
  return tools.some((name) => /^[A-Z]/.test(name)) ? DIALECTS.kimi : DIALECTS.pi;
}

function entriesOf({ role, content, tool_calls: calls }) {
  if (role === 'tool') return { role: 'result', text: textsOf(content).join('\n') };
  return [
    ...textsOf(content).map((text) => ({ role: role === 'developer' ? 'system' : role, text })),
    ...(calls ?? []).map((call) => ({ role: 'call', text: call.function.name })),
  ];
}

function callOf({ shell, write, mcp, ask, tool }, dialect) {
  if (shell) return { name: dialect.shell, input: { command: shell, ...dialect.shellFields } };
  if (write)
    return {
      name: dialect.write,
      input: { [dialect.path]: write.path, [dialect.content ?? 'content']: write.content },
    };
  if (mcp) return { name: dialect.mcp(mcp.server, mcp.tool), input: mcp.input };
  if (ask) {
    const options = ask.options.map((label) => ({ label, description: `Choose ${label}` }));
    return { name: dialect.ask, input: { questions: [{ header: 'Question', question: ask.question, options }] } };
  }
  return tool;
}
