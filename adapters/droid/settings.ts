/** What Squad reads in Droid's own settings. */
import { join } from 'node:path';
import type { ModelPlace, Place } from '../common/adapter.ts';
import { cloudVariables } from '../common/providers.ts';
import {
  directoriesDownTo,
  entriesOf,
  readSettings,
  settingsFolder,
  shellVariablesIn,
  textIn,
  valueAt,
} from '../common/settings.ts';

/** In the `.factory` folder of the user's home or of a project. */
export const SETTINGS_FILES = ['config.json', 'settings.json', 'settings.local.json'];
export const HOOK_FILES = ['hooks.json', 'hooks/hooks.json'];

export const droidHome = (place: Place) => join(settingsFolder(place, 'FACTORY_HOME_OVERRIDE', '.'), '.factory');

/** A custom model's entry may take its key from a variable. Droid's ids for those all begin with `custom:`. */
export function droidProviderVariables(place: ModelPlace): string[] {
  const layers = SETTINGS_FILES.map((name) => readSettings(join(droidHome(place), name)));
  const model = place.model ?? textIn(layers, 'sessionDefaultSettings', 'model') ?? textIn(layers, 'model') ?? '';
  const custom = layers.flatMap((layer) => entriesOf(valueAt(layer, 'customModels')).map(([, entry]) => entry));
  const named = custom.filter((entry) => ['id', 'displayName'].some((key) => valueAt(entry, key) === model));
  // Droid makes up the id of an entry that has none, so any entry may be the one.
  const used = named.length === 0 && model.startsWith('custom:') ? custom : named;
  const clouds = used.flatMap((entry) => cloudVariables(valueAt(entry, 'bedrock') ? 'bedrock' : undefined));
  return ['FACTORY_*', ...shellVariablesIn(used), ...clouds];
}

/** Gives a file that turns Droid's hooks off, if there is one. That would turn off Squad's hooks too. */
export function fileThatDisablesHooks(place: Place): string | undefined {
  const folders = [droidHome(place), ...directoriesDownTo(place.cwd).map((directory) => join(directory, '.factory'))];
  return folders
    .flatMap((folder) => [...SETTINGS_FILES, ...HOOK_FILES].map((name) => join(folder, name)))
    .find((file) => {
      const settings = readSettings(file);
      return [settings, valueAt(settings, 'hooks')].some((table) => valueAt(table, 'hooksDisabled') === true);
    });
}
