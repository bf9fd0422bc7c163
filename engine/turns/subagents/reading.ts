import { existsSync, realpathSync } from 'node:fs';
import { isWider } from '../../../adapters/catalog.ts';
import { forbidden, isWithin } from '../../base/index.ts';
import type { Subagent } from '../../model/index.ts';

/** Refuses to read a file for a subagent that could not have read it itself, without asking. `path` is absolute. */
export function checkMayRead({ setup: { level, tools }, cwd }: Subagent, path: string): void {
  const has = (tool: string) => !Array.isArray(tools) || tools.includes(tool);
  // With a shell it can read anything: its commands run unasked, and the sandbox does not limit reading.
  if (has('bash') && isWider(level, 'prompt')) return;
  // Outside its directory, a CLI's tool for reading may have to ask.
  if (has('read') && isWithin(existsSync(path) ? realpathSync(path) : path, cwd)) return;
  throw forbidden(
    has('read')
      ? `You may attach only files in ${cwd}, and ${path} leads out of it.`
      : 'You have no tool that reads files, so you may attach none.',
    'Say in your reply what you need.',
  );
}
