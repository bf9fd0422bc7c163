/** A repository's own settings for Gemini CLI, and whether the user has trusted it there. */
import { dirname, join } from 'node:path';
import type { Place, ProjectFile } from '../common/adapter.ts';
import { geminiHome } from '../common/gemini-login.ts';
import { directoriesDownTo, entriesOf, readSettings } from '../common/settings.ts';
import { envFile, filesBelow, settingsFile } from '../presets/project.ts';

export function geminiProjectFiles(directory: string): ProjectFile[] {
  const folder = join(directory, '.gemini');
  return [
    settingsFile(join(folder, 'settings.json'), ['ui', 'model', 'contextFileName']),
    ...[directory, folder].map((each) => envFile(join(each, '.env'))),
    ...filesBelow(join(folder, 'policies'), 'its rules'),
    ...filesBelow(join(folder, 'agents'), 'an agent'),
  ];
}

/** What the user has told Gemini CLI itself of a directory, if anything. The rule for the nearest folder decides. */
export function ownTrust(place: Place, directory: string): boolean | undefined {
  const { GEMINI_CLI_TRUST_WORKSPACE: everywhere, GEMINI_CLI_TRUSTED_FOLDERS_PATH: file } = place.env;
  if (everywhere === 'true' || everywhere === 'false') return everywhere === 'true';
  const rules = entriesOf(readSettings(file || join(geminiHome(place), 'trustedFolders.json')));
  const levels = new Map(rules.map(([path, level]) => [level === 'TRUST_PARENT' ? dirname(path) : path, level]));
  const nearest = directoriesDownTo(directory).findLast((each) => levels.has(each));
  return nearest === undefined ? undefined : levels.get(nearest) !== 'DO_NOT_TRUST';
}
