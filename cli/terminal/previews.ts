import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Home, repositoryOf, userHome } from '../../engine/base/index.ts';
import { loadConfig } from '../../engine/config/index.ts';
import type { Caller } from '../../engine/model/index.ts';

/** How many lines of each a collapsed turn shows. */
export interface Previews {
  reply: number;
  prompt: number;
}

const DEFAULT_LINES = 12;

/** Squad's config wins, then pi's settings for the project, then pi's for the user. */
export function previewsFor(home: Home, { cwd, env }: Caller): Previews {
  const display = unlessBroken(() => loadConfig(home, cwd, env).config.display) ?? {};
  const folders = [
    join(cwd, '.pi'),
    join(repositoryOf(cwd), '.pi'),
    env.PI_CODING_AGENT_DIR || join(userHome(env), '.pi/agent'),
  ];
  const settings = folders.map(fastSubagentSettings);
  const fromPi = (key: string) => settings.map((some) => some?.[key]).find(isCount) ?? DEFAULT_LINES;
  return {
    reply: display.preview_lines ?? fromPi('previewLines'),
    prompt: display.prompt_preview_lines ?? fromPi('promptPreviewLines'),
  };
}

function isCount(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 0;
}

function fastSubagentSettings(folder: string): Record<string, unknown> | undefined {
  return unlessBroken(() => JSON.parse(readFileSync(join(folder, 'settings.json'), 'utf8')).fastSubagent);
}

/** A broken file must not keep anyone from watching. Whatever starts work with it reports what is wrong. */
function unlessBroken<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
