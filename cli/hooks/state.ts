/** The hooks' files, laid out as subagent-context's are. Loads no library. */

import { existsSync, readdirSync, readFileSync, rmSync, statSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { digest, isMap, writePrivateFile } from '../../engine/base/index.ts';

/** Each holds a folder for each session. */
const FOLDERS = ['agents', 'queue', 'queue-agents', 'latches'] as const;
const MARKER = '.squad-hooks';
const DAY_MS = 86_400_000;

/** A native subagent as it was when it last stopped. */
export interface AgentRecord {
  agent_id: string;
  session: string;
  cwd?: string;
  name: string;
  model: string | null;
  spawn_depth: number | null;
  parent_agent_id: string | null;
  workflow_run: string | null;
  current: number;
  prompt: number;
  peak: number;
  window?: number;
  compactions: number;
  terminal_row: boolean;
  stale: boolean;
  /** In epoch seconds. */
  observed_at: number;
  transcript: string;
}

export class SessionState {
  constructor(
    private readonly root: string,
    private readonly session: string,
  ) {}

  save(record: AgentRecord): void {
    this.write(`${this.path('agents', record.agent_id)}.json`, record);
  }

  /** Newest first. */
  agents(): AgentRecord[] {
    return recordsIn([this.path('agents')]);
  }

  /** `reader` is a subagent's id, or undefined for the main conversation. */
  queueReport(reader: string | undefined, text: string): void {
    this.write(join(this.queue(reader), `${Date.now()}-${process.pid}.json`), { text });
  }

  /** Oldest first. Of hooks that run at once, the one that removes a report tells it. */
  takeReports(reader: string | undefined, most: number): string[] {
    const reports: string[] = [];
    for (const file of jsonFilesIn(this.queue(reader))) {
      if (reports.length === most) break;
      const text = readObject(file)?.text;
      if (succeeds(() => unlinkSync(file)) && typeof text === 'string') reports.push(text);
    }
    return reports;
  }

  /** True if a refusal is due and is now on disk. One that is not recorded would meet every retry too. */
  latch(sender: string | undefined, target: string, ttlMs: number): boolean {
    const file = `${this.path('latches', sender ?? 'main', target)}.json`;
    const at = Number(readObject(file)?.at);
    if (Date.now() - at < ttlMs) return false;
    return succeeds(() => this.write(file, { at: Date.now() })) && readObject(file) !== undefined;
  }

  private queue(reader: string | undefined): string {
    return reader ? this.path('queue-agents', reader) : this.path('queue');
  }

  private path(folder: (typeof FOLDERS)[number], ...ids: string[]): string {
    const names = [this.session, ...ids].map((id) => (/^\w[\w@.-]{0,127}$/.test(id) ? id : digest(id, 32)));
    return join(this.root, folder, ...names);
  }

  private write(file: string, value: object): void {
    // `state_dir` may name a directory where folders of these names are somebody else's.
    if (!FOLDERS.some((folder) => existsSync(join(this.root, folder)))) writePrivateFile(join(this.root, MARKER), '');
    writePrivateFile(file, JSON.stringify(value));
  }
}

/** Of every session, newest first. */
export function allAgents(root: string): AgentRecord[] {
  return recordsIn(pathsIn(join(root, 'agents')));
}

export function pruneSessions(root: string, ttlDays: number): void {
  if (!existsSync(join(root, MARKER))) return;
  const isRecent = (path: string): boolean =>
    (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > Date.now() - ttlDays * DAY_MS;
  for (const session of FOLDERS.flatMap((folder) => pathsIn(join(root, folder)))) {
    if (!isRecent(session) && !pathsIn(session).some(isRecent)) rmSync(session, { recursive: true, force: true });
  }
}

/** Undefined for a file that is missing or holds anything else. */
export function readObject(file: string): Record<string, unknown> | undefined {
  try {
    return [JSON.parse(readFileSync(file, 'utf8'))].find(isMap);
  } catch {
    return undefined;
  }
}

function recordsIn(directories: string[]): AgentRecord[] {
  const records = directories.flatMap(jsonFilesIn).map((file) => readObject(file) as Partial<AgentRecord> | undefined);
  return records
    .filter((record): record is AgentRecord => typeof record?.session === 'string' && Number.isInteger(record.current))
    .sort((a, b) => b.observed_at - a.observed_at);
}

function jsonFilesIn(directory: string): string[] {
  return pathsIn(directory).filter((path) => path.endsWith('.json'));
}

function pathsIn(directory: string): string[] {
  try {
    return readdirSync(directory)
      .sort()
      .map((name) => join(directory, name));
  } catch {
    return [];
  }
}

function succeeds(step: () => void): boolean {
  try {
    step();
    return true;
  } catch {
    return false;
  }
}
