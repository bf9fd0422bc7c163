/** opencode names a provider in each model, as `provider/model`. A provider's entry may use variables as `{env:NAME}`. */
import { join, resolve } from 'node:path';
import type { ModelPlace } from '../common/adapter.ts';
import { cloudVariables, providerOfModel, variablesOfAnyProvider, variablesOfProvider } from '../common/providers.ts';
import {
  directoriesDownTo,
  entriesOf,
  parseSettings,
  readSettings,
  settingsFolder,
  textIn,
  textsOf,
  valueAt,
} from '../common/settings.ts';

const FILES = ['opencode.json', 'opencode.jsonc'];

/** The providers whose key is not named after them. */
const KEYS = new Map([
  ['google', ['GOOGLE_GENERATIVE_AI_API_KEY', 'GEMINI_API_KEY']],
  ['github-copilot', ['GITHUB_TOKEN']],
  ['gitlab', ['GITLAB_TOKEN']],
  ['huggingface', ['HF_TOKEN']],
]);

export function opencodeProviderVariables(place: ModelPlace): string[] {
  const layers = userSettings(place);
  const main = mainProviders(place, layers);
  const agents = layers.flatMap((layer) => entriesOf(valueAt(layer, 'agent')));
  const sideModels = [textIn(layers, 'small_model'), ...agents.map(([, agent]) => textIn([agent], 'model'))];
  const ids = [...main, ...sideModels.flatMap((model) => providerOfModel(model) ?? [])];
  const named = ids.flatMap((id) => {
    const entries = layers.map((layer) => valueAt(layer, 'provider', id));
    return [
      ...variablesOfProvider(id),
      ...(KEYS.get(id) ?? []),
      ...cloudVariables(textIn(entries, 'npm')),
      ...entries.flatMap((entry) => textsOf(valueAt(entry, 'env'))),
      ...textsOf(entries).flatMap((text) => text.match(/(?<=\{env:)\w+/g) ?? []),
    ];
  });
  return ['OPENCODE_CONFIG_CONTENT', ...named, ...(main.length > 0 ? [] : variablesOfAnyProvider(place.env))];
}

/** The providers that the conversation itself may run on. */
function mainProviders(place: ModelPlace, layers: unknown[]): string[] {
  const asked = providerOfModel(place.model);
  if (asked) return [asked];
  const state = readSettings(join(settingsFolder(place, 'XDG_STATE_HOME', '.local/state'), 'opencode/model.json'));
  const logins = readSettings(join(settingsFolder(place, 'XDG_DATA_HOME', '.local/share'), 'opencode/auth.json'));
  const recent = entriesOf(valueAt(state, 'recent')).flatMap(([, model]) => textIn([model], 'providerID') ?? []);
  const setUp = [logins, ...layers.map((layer) => valueAt(layer, 'provider'))].flatMap(entriesOf).map(([id]) => id);
  const enabled = layers.flatMap((layer) => textsOf(valueAt(layer, 'enabled_providers')));
  const known = [...recent, ...setUp, ...enabled];
  // opencode has no notion of a trusted project, so a project may only choose among the user's own providers.
  const projects = directoriesDownTo(place.cwd).flatMap((directory) => [directory, join(directory, '.opencode')]);
  const ofProject = providerOfModel(textIn(projects.flatMap(settingsIn), 'model'));
  if (ofProject && known.includes(ofProject)) return [ofProject];
  const written = textIn(layers, 'model')?.replace(/\{env:(\w+)\}/g, (_, name: string) => place.env[name] ?? '');
  const usual = providerOfModel(written) ?? recent[0];
  return usual ? [usual] : known;
}

/** From the weakest to the strongest. */
function userSettings(place: ModelPlace): unknown[] {
  const { OPENCODE_CONFIG: file, OPENCODE_CONFIG_CONTENT: content = '' } = place.env;
  const folder = join(settingsFolder(place, 'XDG_CONFIG_HOME', '.config'), 'opencode');
  return [
    readSettings(join(folder, 'config.json')),
    ...settingsIn(folder),
    file && readSettings(resolve(place.cwd, file)),
    ...settingsIn(settingsFolder(place, 'OPENCODE_CONFIG_DIR', '.opencode')),
    parseSettings(content, 'json'),
  ];
}

function settingsIn(folder: string): unknown[] {
  return FILES.map((file) => readSettings(join(folder, file)));
}
