import { readFileSync, statSync } from 'node:fs';

/** A path that an npmrc or a YAML file gives at its top level. One that begins with `~/` is given from the home. */
export function settingIn(file: string, key: string): string | undefined {
  try {
    // A project's file may be a link to a device or a pipe, which would never end.
    if (!statSync(file).isFile()) return undefined;
    const line = new RegExp(`^${key} *[=:] *["']?(?:~/|\\$\\{HOME\\}/)?(.+?)["']?\\s*$`, 'm');
    return line.exec(readFileSync(file, 'utf8'))?.[1];
  } catch {
    return undefined;
  }
}
