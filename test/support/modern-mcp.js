/** The built shim behind a host of MCP 2026-07-28. It is written by hand, so that a test sees each message as sent. */
import { createInterface } from 'node:readline';
import { expect, onTestFinished } from 'vitest';
import { eventually } from './fixtures.js';

export const FORMS = { elicitation: { form: {} } };
export const TASKS = { extensions: { 'io.modelcontextprotocol/tasks': {} } };

/** Starts a server for the running test. By default the host declares what interactive Claude Code does. */
export function modernHost(
  squad,
  { name = 'test-host', capabilities = { ...FORMS, ...TASKS }, meta, ...options } = {},
) {
  const child = squad.start([], { program: 'squad-mcp', input: null, ...options });
  onTestFinished(() => child.kill('SIGKILL'));
  const waiting = new Map();
  createInterface({ input: child.stdout }).on('line', (line) => {
    const { id, result, error } = JSON.parse(line);
    waiting.get(id)?.(result, error);
  });
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientInfo': { name, version: '1' },
    'io.modelcontextprotocol/clientCapabilities': capabilities,
    ...meta,
  };

  const host = {
    /** Gives the result, or rejects with the JSON-RPC error. */
    request: (method, params) =>
      new Promise((resolve, reject) => {
        const id = waiting.size;
        waiting.set(id, (result, error) => (error ? reject(error) : resolve(result)));
        child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params: { _meta, ...params } })}\n`);
      }),
    /** `more` goes beside the arguments, as `inputResponses` does. */
    send: (tool, input, more) => host.request('tools/call', { name: tool, arguments: input, ...more }),
    /** The value of a call that must be answered at once. */
    async call(...call) {
      const result = await host.send(...call);
      expect(result.resultType).toBe('complete');
      return result.structuredContent;
    },
    /** The id of a call that must become a task. */
    async begin(...call) {
      const result = await host.send(...call);
      expect(result).toMatchObject({ resultType: 'task', status: 'working' });
      return result.taskId;
    },
    get: (taskId) => host.request('tasks/get', { taskId }),
    /** Polls a task, as hosts do, until it has this status. */
    until: (taskId, status) =>
      eventually(async () => {
        const task = await host.get(taskId);
        expect(task.status).toBe(status);
        return task;
      }),
    /** The value that a task ends with. */
    outcome: async (taskId) => (await host.until(taskId, 'completed')).result.structuredContent,
    async kill() {
      child.kill('SIGKILL');
      await child.ended;
    },
  };
  return host;
}

export const accept = (answer) => ({ action: 'accept', content: { answer } });
