import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { within } from '../process/within.ts';
import { ReplyBuffer } from '../text/text.ts';
import type { ScriptedAction } from './directives.ts';
import { INVALID_PARAMS, RpcError, request } from './rpc.ts';
import { splitOnce } from './script.ts';

const DRAIN_MS = 200;
const OPTIONS = [
  { optionId: 'once', name: 'Allow once', kind: 'allow_once' },
  { optionId: 'always', name: 'Allow always', kind: 'allow_always' },
  { optionId: 'reject', name: 'Reject', kind: 'reject_once' },
];

interface Tool {
  kind: 'edit' | 'execute';
  /** The tool's name as it is shown. Default: the directive's. */
  name?: string;
  title: string;
  locations?: { path: string }[];
  run(): Promise<Outcome>;
}

interface Outcome {
  ok: boolean;
  output: string;
}

const alwaysAllowed = new Set<string>();

export function write(step: ScriptedAction): Promise<string> {
  const [, name = '', text = ''] = /^\s*(\S*)\s?(.*)$/s.exec(step.argument) ?? [];
  const path = resolve(step.session.cwd, name);
  async function run() {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    return { ok: true, output: '' };
  }
  return call(step, { kind: 'edit', title: `Write ${path}`, locations: [{ path }], run });
}

/** Replaces the first OLD in a file with NEW, or makes the file if OLD is empty. Doing it twice changes nothing more. */
export function edit(step: ScriptedAction): Promise<string> {
  const [, file, old, text] = /^\s*(\S+) (?:(.*?) )??==> ?(.*)$/s.exec(step.argument) ?? [];
  if (!file || text === undefined) throw new RpcError(INVALID_PARAMS, "The mock's [edit] takes PATH OLD ==> NEW");
  const path = resolve(step.session.cwd, file);
  const run = async () => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, old ? replaced(readFileSync(path, 'utf8'), old, text) : text);
    return { ok: true, output: '' };
  };
  return call(step, { kind: 'edit', name: old ? 'Edit' : 'Write', title: file, run });
}

function replaced(content: string, old: string, text: string): string {
  const isDone = content.includes(text) && (text.includes(old) || !content.includes(old));
  if (isDone) return content;
  if (!content.includes(old)) throw new Error('the text to replace is not in the file');
  return content.replace(old, () => text);
}

/** Shows a tool call with its output. Nothing is run, so no permission is asked. */
export function showTool({ argument, session, reply }: ScriptedAction): undefined {
  const [heading, text = ''] = splitOnce(argument, ' | ');
  const [name, title = name] = splitOnce(heading, ' ');
  const toolCallId = crypto.randomUUID();
  session.update('tool_call', { toolCallId, name, kind: 'other', title, status: 'pending' });
  reply.restartAfterTool();
  const content = [{ type: 'content', content: { type: 'text', text } }];
  session.update('tool_call_update', { toolCallId, status: 'completed', content });
}

export function shell(step: ScriptedAction): Promise<string> {
  return call(step, { kind: 'execute', title: `Run ${step.argument}`, run: () => runCommand(step) });
}

async function call(step: ScriptedAction, tool: Tool): Promise<string> {
  const { session, name, reply } = step;
  const toolCallId = crypto.randomUUID();
  session.update('tool_call', {
    toolCallId,
    name: tool.name ?? name,
    kind: tool.kind,
    title: tool.title,
    locations: tool.locations,
    status: 'pending',
  });
  reply.restartAfterTool();
  const { ok, output }: Outcome = (await isPermitted(step, tool, toolCallId))
    ? await tool.run().catch((error: Error) => ({ ok: false, output: `failed: ${error.message}` }))
    : { ok: false, output: `denied: ${tool.title}` };
  step.signal.throwIfAborted();
  const content = [{ type: 'content', content: { type: 'text', text: output } }];
  session.update('tool_call_update', { toolCallId, status: ok ? 'completed' : 'failed', content });
  return output;
}

async function isPermitted(
  { session, signal }: ScriptedAction,
  { kind, title }: Tool,
  toolCallId: string,
): Promise<boolean> {
  if (alwaysAllowed.has(kind)) return true;
  const params = { sessionId: session.journal.id, toolCall: { toolCallId }, options: OPTIONS };
  const response = await request<{ outcome: { optionId?: string } }>('session/request_permission', params);
  signal.throwIfAborted();
  const picked = response?.outcome.optionId;
  const text = picked === 'once' ? 'allow' : picked === 'always' ? 'allow_always' : 'deny';
  session.journal.record({ event: 'permission', question: title, text });
  if (picked === 'always') alwaysAllowed.add(kind);
  return text !== 'deny';
}

async function runCommand({ argument, session, signal }: ScriptedAction): Promise<Outcome> {
  const { spawn } = await import('node:child_process');
  signal.throwIfAborted();
  // In a session of its own, as the real CLIs run theirs, so that it outlives a killed mock.
  const child = spawn('/bin/sh', ['-c', argument], {
    cwd: session.cwd,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const printed = new ReplyBuffer();
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text: string) => printed.add(text));
  function kill() {
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // The group has just ended.
    }
  }
  signal.addEventListener('abort', kill);
  const drained = new Promise((done) => child.on('close', done));
  const [code, endedBy] = await once(child, 'exit').finally(() => signal.removeEventListener('abort', kill));
  // A job left in the background keeps the pipes open.
  await within(DRAIN_MS, drained);
  const ok = code === 0;
  return { ok, output: `${printed.text.trimEnd()}${ok ? '' : `\nexit: ${code ?? endedBy}`}`.replace(/^\n/, '') };
}
