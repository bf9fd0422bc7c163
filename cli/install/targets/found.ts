/** Remembers each file as `install` found it, so that `uninstall` can tell the user's part of it from Squad's. */

import { existsSync, readFileSync, rmSync } from 'node:fs';
import { digest, type Home, readOwnJson, writePrivateFile } from '../../../engine/base/index.ts';
import type { InstallPlan, InstallStep } from './target.ts';

export interface Found {
  /** Null for a file that `install` made. */
  text: string | null;
  /** Of the text that Squad last wrote. Absent once someone else has changed the file in between. */
  written?: string;
}

const recordOf = (home: Home, path: string) => home.path('installed', `${digest(path, 32)}.json`);

export function foundAs(home: Home, path: string): Found | undefined {
  return readOwnJson<Found>(recordOf(home, path));
}

/** Call it before the steps are applied. */
export function rememberFound(home: Home, { steps, firstFound }: InstallPlan): void {
  const edits = steps.flatMap((step) => (step.action === 'edit' ? [step] : []));
  for (const path of new Set([...edits.map((edit) => edit.path), ...(firstFound ?? [])])) {
    const text = existsSync(path) ? readFileSync(path, 'utf8') : null;
    const content = edits.find((edit) => edit.path === path)?.content;
    const hasSquad = /squad/.test(text ?? '');
    const earlier = hasSquad && !firstFound ? foundAs(home, path) : undefined;
    // With no edit, only what could pass for Squad's needs a record. With Squad's keys in it, its former state is unknown.
    if (hasSquad ? !earlier && !firstFound : content === undefined) continue;
    const isUntouched = !earlier || earlier.written === digest(text ?? '');
    const written = isUntouched ? digest(content ?? text ?? '') : undefined;
    home.create();
    writePrivateFile(
      recordOf(home, path),
      JSON.stringify({ text: earlier ? earlier.text : text, written } satisfies Found),
    );
  }
}

export function forgetFound(home: Home, steps: InstallStep[]): void {
  for (const step of steps) if ('path' in step) rmSync(recordOf(home, step.path), { force: true });
}
