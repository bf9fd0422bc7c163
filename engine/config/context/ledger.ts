import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { ContextSettings } from './settings.ts';

export type LedgerSettings = Pick<ContextSettings, 'ledger' | 'ledger_max_bytes' | 'state_dir'>;

/** Adds a row to the audit log of context readings, and keeps one older log beside it. */
export function appendToLedger({ ledger, ledger_max_bytes, state_dir }: LedgerSettings, row: object): void {
  if (!ledger) return;
  const file = join(state_dir, 'ledger.jsonl');
  try {
    mkdirSync(state_dir, { recursive: true, mode: 0o700 });
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > ledger_max_bytes) renameSync(file, `${file}.1`);
    appendFileSync(file, `${JSON.stringify({ v: 1, ts: Math.floor(Date.now() / 1000), ...row })}\n`, { mode: 0o600 });
  } catch {
    // An audit log that cannot be written must not stop the work that it is about.
  }
}
