import { execFile } from 'node:child_process';
import { basename } from 'node:path';
import { hideSecrets } from '../../adapters/secrets/hide.ts';
import type { Environment } from '../../engine/base/index.ts';

/** Runs a program to its end and gives its output. A failure carries the last thing that it said. */
export function runTool(
  program: string,
  args: string[],
  { input, ...options }: { env: Environment; timeout: number; cwd?: string; input?: string },
): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(
      program,
      args,
      { ...options, killSignal: 'SIGKILL', maxBuffer: 16 << 20 },
      (error, out, err) => {
        if (!error) return resolve(out.trim());
        const said = error.killed
          ? 'it took too long'
          : lastLine(hideSecrets(err.trim() || out, options.env)) || `it ended with ${error.code}`;
        reject(new Error(`${basename(program)}: ${said}`));
      },
    );
    // A program may end without reading its input.
    child.stdin?.on('error', () => {}).end(input);
  });
}

export function lastLine(text: string): string {
  return text.trim().split('\n').at(-1) ?? '';
}
