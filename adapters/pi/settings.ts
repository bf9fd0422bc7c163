/** Where pi finds its settings. */
import { join } from 'node:path';
import type { Place } from '../common/adapter.ts';
import { directoriesDownTo, readSettings, settingsFolder, valueAt } from '../common/settings.ts';

export function agentFolder(place: Place): string {
  return settingsFolder(place, 'PI_CODING_AGENT_DIR', '.pi/agent');
}

/** The user's, and then the project's if pi trusts it. The later wins. */
export function settingsOf(place: Place): unknown[] {
  const folder = agentFolder(place);
  const trust = readSettings(join(folder, 'trust.json'));
  const decisions = directoriesDownTo(place.cwd).map((directory) => valueAt(trust, directory));
  const isTrusted = decisions.findLast((decision) => typeof decision === 'boolean');
  const folders = isTrusted ? [folder, join(place.cwd, '.pi')] : [folder];
  return folders.map((path) => readSettings(join(path, 'settings.json')));
}
