/** Google's streamGenerateContent, with Gemini CLI's tool names. */
import { dataFrame, textsOf } from './request.js';

const STATUSES = { 400: 'INVALID_ARGUMENT', 401: 'UNAUTHENTICATED', 429: 'RESOURCE_EXHAUSTED' };

export const gemini = {
  name: 'gemini',
  serves: (path) => path.endsWith(':streamGenerateContent'),
  errorBody: ({ status, message, type }) => ({
    error: { code: status, message, status: type ?? STATUSES[status] ?? 'INTERNAL' },
  }),

  read: (body, path) => ({
    model: /models\/(.+):/.exec(path)?.[1],
    effort: body.generationConfig?.thinkingConfig?.thinkingLevel?.toLowerCase(),
    tools: (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name),
    entries: [
      ...textsOf(body.systemInstruction?.parts).map((text) => ({ role: 'system', text })),
      ...body.contents.flatMap(entriesOf),
    ],
  }),

  stream(step) {
    const call = callOf(step);
    const parts = [];
    if (step.text !== undefined) parts.push({ text: step.text });
    if (call) parts.push({ functionCall: { name: call.name, args: call.input ?? {} } });
    const { input, cached, output } = step.usage;
    const usageMetadata = {
      promptTokenCount: input,
      cachedContentTokenCount: cached,
      candidatesTokenCount: output,
      totalTokenCount: input + output,
    };
    const finishReason = step.isCutOff ? 'MAX_TOKENS' : 'STOP';
    const frame = dataFrame({ candidates: [{ content: { role: 'model', parts }, finishReason }], usageMetadata });
    // Google's client library takes a bare line separator for the end of the frame.
    return [frame.replaceAll('\u2028', '\\u2028')];
  },
};

function entriesOf({ role, parts }) {
  return parts.flatMap(({ text, functionCall, functionResponse }) => {
    if (functionCall) return { role: 'call', text: functionCall.name };
    if (functionResponse) return { role: 'result', text: Object.values(functionResponse.response).join('\n') };
    return text === undefined ? [] : { role: role === 'model' ? 'assistant' : 'user', text };
  });
}

function callOf({ shell, write, mcp, tool }) {
  if (shell) return { name: 'run_shell_command', input: { command: shell } };
  if (write) return { name: 'write_file', input: { file_path: write.path, content: write.content } };
  if (mcp) return { name: `mcp_${mcp.server}_${mcp.tool}`, input: mcp.input };
  return tool;
}
