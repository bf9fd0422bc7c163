/** The daemon's pid file and log, where Agent Squad keeps them. Squad itself never trusts the pid: it has a socket. */

import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Environment, userHome, writePrivateFile } from '../../engine/base/index.ts';

export class DaemonFiles {
  readonly pidFile: string;
  readonly log: string;

  constructor(env: Environment) {
    this.pidFile = join(userHome(env), '.agent-squad', 'agent-squadd.pid');
    this.log = join(userHome(env), '.agent-squad', 'agent-squadd.log');
  }

  recordedPid(): number | undefined {
    const pid = existsSync(this.pidFile) ? Number(readFileSync(this.pidFile, 'utf8')) : 0;
    return Number.isInteger(pid) && pid > 0 ? pid : undefined;
  }

  record(pid: number): void {
    writePrivateFile(this.pidFile, `${pid}\n`);
  }

  clear(): void {
    rmSync(this.pidFile, { force: true });
  }
}
