import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Launch } from '../common/adapter.ts';
import { classify } from '../common/classify.ts';
import type { Failure } from '../common/failure.ts';

const FAILED_RENEWAL = /^(\S+) \[ERROR\] OAuth refresh failed[^:\n]*: (.*)$/gm;

/**
 * The errors that one Claude Code process logs. When it cannot reach the host that renews its login, it sends the expired
 * token anyway and reports the 401 that follows. Only this log tells that from a login that has really ended.
 */
export class ErrorLog {
  readonly file: string;

  constructor({ stateDir }: Launch) {
    this.file = join(stateDir, 'claude-errors.log');
  }

  /** The failure as it is, unless it is a refused login that could not be renewed since `since` for want of a service. */
  async correct(failure: Failure, since: number): Promise<Failure> {
    const log = await readFile(this.file, 'utf8').catch(() => '');
    const [, time = '', cause = ''] = [...log.matchAll(FAILED_RENEWAL)].at(-1) ?? [];
    const isUnreachable = classify(cause).kind === 'offline' || /timeout of \d+ms|status code 5\d\d/.test(cause);
    if (!isUnreachable || Date.parse(time) < since) return failure;
    return { kind: 'offline', message: `Claude Code could not renew its login: ${cause}` };
  }

  remove(): Promise<void> {
    return rm(this.file, { force: true });
  }
}
