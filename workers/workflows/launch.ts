import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, existsSync } from 'node:fs';
import { constants } from 'node:os';
import type { Duplex, Readable } from 'node:stream';
import { programPath } from '../../adapters/common/programs.ts';
import { readJsonLines } from '../../adapters/process/lines.ts';
import { oneLine } from '../../adapters/text/text.ts';
import { type Home, MAX_SCRIPT_MEMORY_MB } from '../../engine/base/index.ts';
import type { ScriptEnding, ScriptEvent, ScriptLaunch, ScriptLink, ScriptOrder } from '../../engine/model/index.ts';
import { treeMarker } from '../keeper/protocol.ts';
import { endTree, TREE_VARIABLE } from '../processes/tree.ts';
import { Sandbox } from '../sandbox/sandbox.ts';
import { type Confinement, confine } from '../sandbox/system.ts';
import { MEMORY_STOP } from './last-words.ts';
import { openStepJournal } from './runtime/journal.ts';

/** Starts the process that executes a run's script, inside the run's sandbox. That process knows no Redis. */

const KILLED_FROM_OUTSIDE = ['SIGKILL', 'SIGTERM', 'SIGHUP', 'SIGINT'] as const;
const STDERR_CHARS = 4000;

export async function launchScript(home: Home, launch: ScriptLaunch): Promise<ScriptLink> {
  const { marks, cwd, form } = launch;
  await endTree(treeMarker(home, marks[0]));
  const confinement = await confinementOf(home, launch);
  const { NODE_OPTIONS: _ofTheUser, ...env } = launch.env;
  const flags = [
    // The watchdog stops a script well before this, and says where. This is for one that is too quick for it.
    `--max-old-space-size=${2 * MAX_SCRIPT_MEMORY_MB}`,
    // A script could otherwise reach the whole process through the constructor of any function that it is given.
    ...(form === 'script' ? ['--disallow-code-generation-from-strings'] : []),
  ];
  const wrapper = 'wrapper' in confinement ? confinement.wrapper : [];
  const [program = '', ...args] = [...wrapper, process.execPath, ...flags, programPath('workflow-runner')];
  const marker = treeMarker(home, ...marks);
  const journal = launch.hasJournal ? [openStepJournal(home, marks[0])] : [];
  const child = spawn(program, args, {
    // If its directory has gone, the steps say so.
    cwd: existsSync(cwd) ? cwd : '/',
    env: { ...env, PWD: cwd, [TREE_VARIABLE]: marker },
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe', ...journal],
  });
  for (const descriptor of journal) closeSync(descriptor);
  return new RunnerLink(child, marker, 'lack' in confinement ? confinement.lack : undefined);
}

async function confinementOf(home: Home, { cwd, env, level, writable }: ScriptLaunch): Promise<Confinement> {
  if (level === 'full') return { wrapper: [] };
  if (level === 'nothing' || !existsSync(cwd)) return confine(home, env, [], level === 'nothing');
  const place = { launch: { cwd }, permissions: { level, writable, mayDelegate: false } };
  return (await Sandbox.forCommands(home, place, env, level !== 'readonly')).confine();
}

class RunnerLink implements ScriptLink {
  private readonly channel: Duplex;
  private readonly events: ScriptEvent[] = [];
  private taken = 0;
  private notify = () => {};
  private closing?: Promise<void>;

  constructor(
    private readonly child: ChildProcess,
    private readonly marker: string,
    readonly lack: string | undefined,
  ) {
    const [, , stderr, channel, lastWords] = child.stdio as Readable[];
    this.channel = (channel as Duplex).on('error', () => {});
    const end = (ending: ScriptEnding) => this.add({ type: 'ended', ending });
    const tooLong = () => end(stopped('A call or a result is far too large to pass on.', 'Put the data in a file.'));
    readJsonLines<ScriptEvent>(this.channel, (event) => this.add(event), tooLong);
    if (lastWords)
      readJsonLines<ScriptEnding>(
        lastWords.on('error', () => {}),
        end,
      );
    let printed = '';
    stderr?.setEncoding('utf8').on('data', (text: string) => {
      printed = (printed + text).slice(-STDERR_CHARS);
    });
    child.on('error', (error) => end({ how: 'lost', message: error.message }));
    // Whatever it has started may hold its pipes open, and would keep `close` from coming.
    child.on('exit', () => void this.close());
    child.on('close', (code, signal) => end(endingByExit(code, signal, printed)));
  }

  send(order: ScriptOrder): void {
    this.channel.write(`${JSON.stringify(order)}\n`);
  }

  take(): ScriptEvent | undefined {
    if (this.taken < this.events.length) return this.events[this.taken++];
    this.events.length = this.taken = 0;
    return undefined;
  }

  onEvent(callback: () => void): void {
    this.notify = callback;
  }

  close(): Promise<void> {
    const { pid, exitCode, signalCode } = this.child;
    this.closing ??= endTree(this.marker, pid && exitCode === null && signalCode === null ? [pid] : []);
    return this.closing;
  }

  private add(event: ScriptEvent): void {
    this.events.push(event);
    this.notify();
  }
}

function stopped(message: string, hint: string): ScriptEnding {
  return { how: 'stopped', message, hint, stack: '' };
}

/** For a process that has gone without a word. The sandbox passes a signal on as a shell would, as an exit code. */
function endingByExit(code: number | null, signal: string | null, printed: string): ScriptEnding {
  const killer = KILLED_FROM_OUTSIDE.find((name) => signal === name || code === 128 + constants.signals[name]);
  if (killer) return { how: 'lost', message: `it got ${killer}.` };
  if (/out of memory|invalid (size|array length)/i.test(printed)) return stopped(MEMORY_STOP.message, MEMORY_STOP.hint);
  return stopped(
    `The workflow's process ended (${signal ?? `exit ${code}`}). ${oneLine(printed, 500)}`.trim(),
    'Remove the cause.',
  );
}
