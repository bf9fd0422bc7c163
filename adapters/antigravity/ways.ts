/** The three ways to drive agy, which version has which, and what each profile means in them. */

import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Launch, Place } from '../common/adapter.ts';
import { invalid } from '../common/failure.ts';
import { parseJsonLine } from '../process/lines.ts';

export type Way = 'acp' | 'stream' | 'terminal';

/** `agy acp` came with 1.5.0, but until this it hung at a second approval and lost its mode on resume. */
const ACP_SINCE = '1.5.4';
const STREAM_SINCE = '1.1.15';
/** From here on, print mode denies what it used to prompt for. */
const SILENT_SINCE = '1.1.3';

const isAtLeast = (version: string, least: string) => version.localeCompare(least, 'en', { numeric: true }) >= 0;

export function wayOf(version: string | undefined): Way {
  if (!version || isAtLeast(version, ACP_SINCE)) return 'acp';
  return isAtLeast(version, STREAM_SINCE) ? 'stream' : 'terminal';
}

const PROFILE_FLAGS: Record<string, string[]> = {
  antigravity_sandbox: ['--sandbox'],
  antigravity_auto: ['--dangerously-skip-permissions'],
  antigravity_prompt: [],
  antigravity_readonly: ['--sandbox'],
};

export const profileFlags = ({ profile }: Launch) => PROFILE_FLAGS[profile] ?? [];

export function printFlags(launch: Launch, conversationId: string | undefined): string[] {
  const { cwd, model, effort } = launch;
  return [
    ...profileFlags(launch),
    // agy does not always take its own directory for the workspace.
    `--add-dir=${cwd}`,
    // Older versions stop after five minutes, some as if they had finished.
    '--print-timeout=720h',
    ...(model ? [`--model=${model}`] : []),
    ...(effort && !model?.endsWith(`-${effort}`) ? [`--effort=${effort}`] : []),
    ...(conversationId ? [`--conversation=${conversationId}`] : []),
  ];
}

/** One of agy's own JSON files. Undefined if it is absent or malformed. */
export function readOwnFile<T>({ env }: Place, path: string): T | undefined {
  const file = join(env.HOME ?? homedir(), '.gemini/antigravity-cli', path);
  return existsSync(file) ? parseJsonLine<T>(readFileSync(file, 'utf8')) : undefined;
}

/** Refuses a restriction that this agy would not keep. */
export function checkEnforceable(launch: Launch, version = ACP_SINCE): void {
  const { profile, tools } = launch;
  if (!Object.hasOwn(PROFILE_FLAGS, profile)) throw invalid(`Antigravity has no profile ${profile}`);
  if (tools) throw invalid('Antigravity cannot be held to a list of tools');
  if (profile !== 'antigravity_prompt' && profile !== 'antigravity_readonly') return;
  const way = wayOf(version);
  const isPossible =
    profile === 'antigravity_prompt' ? way === 'acp' || !isAtLeast(version, SILENT_SINCE) : way !== 'terminal';
  if (!isPossible) throw invalid(`agy ${version} cannot enforce ${profile}. Update it to ${ACP_SINCE} or newer`);
  if (readOwnFile<{ toolPermission?: string }>(launch, 'settings.json')?.toolPermission === 'always-proceed') {
    throw invalid(`agy's settings.json has "toolPermission": "always-proceed", so it would not keep to ${profile}`);
  }
}
