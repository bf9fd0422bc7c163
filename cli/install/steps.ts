import { existsSync, readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { shellWord } from '../../client/wording.ts';
import { type Environment, messageOf, SquadError } from '../../engine/base/index.ts';
import { runTool } from '../../workers/tools/run-tool.ts';
import { backUp, removeIfEmpty, replaceContent } from './targets/files.ts';
import type { InstallStep } from './targets/target.ts';

const COMMAND_TIMEOUT_MS = 60_000;

export function describeStep(step: InstallStep): string {
  return `${step.action} ${(step.action === 'run' ? step.command : [step.path]).map(shellWord).join(' ')}`;
}

/** Gives the backups that it made. If a step fails, every file is put back as it was. */
export async function applySteps(steps: InstallStep[], env: Environment): Promise<string[]> {
  const before = new Map<string, string | undefined>();
  const backups: string[] = [];
  for (const step of steps) {
    try {
      if (step.action === 'run') {
        const [program = '', ...args] = step.command;
        await runTool(program, args, { env, timeout: COMMAND_TIMEOUT_MS });
        continue;
      }
      const earlier = existsSync(step.path) ? readFileSync(step.path, 'utf8') : undefined;
      const isRemoval = step.action === 'remove';
      if (earlier !== undefined && (isRemoval ? step.backUp : step.action === 'edit')) backups.push(backUp(step.path));
      setFile(step.path, isRemoval ? undefined : step.content);
      if (!before.has(step.path)) before.set(step.path, earlier);
      if (isRemoval && step.directory) removeIfEmpty(dirname(step.path));
    } catch (error) {
      if (step.action === 'run' && step.optional) continue;
      for (const [path, content] of before) setFile(path, content);
      for (const backup of backups) rmSync(backup);
      throw new SquadError(
        'adapter_unavailable',
        `Could not ${describeStep(step)} (${messageOf(error)}).`,
        'The files are as they were. Mend that and try again; --dry-run shows each step, to do by hand.',
      );
    }
  }
  return backups;
}

function setFile(path: string, content: string | undefined): void {
  if (content === undefined) rmSync(path, { force: true });
  else replaceContent(path, content);
}
