/** In Qwen Code's settings each model is listed under its protocol, and names the variable that holds its key. */
import { join } from 'node:path';
import type { ModelPlace } from '../common/adapter.ts';
import { cloudVariables } from '../common/providers.ts';
import { entriesOf, readSettings, settingsFolder, textIn, valueAt } from '../common/settings.ts';

/** For a model that names no variable of its own. */
const USUAL_KEYS: Record<string, string[]> = {
  anthropic: ['ANTHROPIC_API_KEY'],
  gemini: ['GEMINI_API_KEY'],
  'vertex-ai': ['GOOGLE_API_KEY'],
};

export function qwenProviderVariables(place: ModelPlace): string[] {
  const settings = readSettings(join(settingsFolder(place, 'QWEN_HOME', '.qwen'), 'settings.json'));
  // Over ACP a model's id ends in its protocol, as in `name(openai)`.
  const model = place.model?.replace(/\([\w-]+\)$/, '') ?? textIn([settings], 'model', 'name');
  const entries = entriesOf(valueAt(settings, 'modelProviders'))
    .flatMap(([protocol, listed]) =>
      entriesOf(valueAt(listed, 'models') ?? listed).map(([, entry]) => ({ protocol, entry })),
    )
    .filter(({ entry }) => model === undefined || [valueAt(entry, 'id'), valueAt(entry, 'name')].includes(model));
  const chosen = textIn([settings], 'security', 'auth', 'selectedType') ?? protocolByVariables(place.env);
  const uses = entries.length > 0 ? entries : [{ protocol: chosen, entry: undefined }];
  const keys = uses.flatMap(({ protocol, entry }) => [
    ...[textIn([entry], 'envKey') ?? USUAL_KEYS[protocol] ?? 'OPENAI_API_KEY'].flat(),
    ...cloudVariables(protocol),
  ]);
  return ['QWEN_*', ...keys];
}

/** With nothing chosen, it takes the protocol for which a model is exported. */
function protocolByVariables(env: Record<string, string>): string {
  const variables = {
    openai: 'OPENAI_MODEL',
    gemini: 'GEMINI_MODEL',
    'vertex-ai': 'GOOGLE_MODEL',
    anthropic: 'ANTHROPIC_MODEL',
  };
  return Object.entries(variables).find(([, name]) => env[name])?.[0] ?? 'openai';
}
