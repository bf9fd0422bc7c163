import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

/** Makes a git repository with one commit of these files. It has its own identity, so later commits need no other. */
export async function makeRepository(root: string, files: Record<string, string>): Promise<void> {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const env = { PATH: `${process.env.PATH ?? ''}:/usr/bin:/bin`, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args: string[]) => promisify(execFile)('git', args, { cwd: root, env });
  await git('init', '--initial-branch=main');
  await git('config', 'user.name', 'Demo Visitor');
  await git('config', 'user.email', 'visitor@example.com');
  await git('add', '.');
  await git('commit', '--message', 'Start the project');
}
