/** pi takes its provider from the model's name or from its settings. `models.json` and `auth.json` may name variables. */
import { join } from 'node:path';
import type { ModelPlace } from '../common/adapter.ts';
import { cloudVariables, providerOfModel, variablesOfAnyProvider, variablesOfProvider } from '../common/providers.ts';
import { entriesOf, flagValues, readSettings, shellVariablesIn, textIn, valueAt } from '../common/settings.ts';
import { agentFolder, settingsOf } from './settings.ts';

/** The providers whose key is not named after them. */
const KEYS = new Map([
  ['anthropic', ['ANTHROPIC_*']],
  ['google', ['GEMINI_API_KEY']],
  ['github-copilot', ['COPILOT_GITHUB_TOKEN']],
  ['huggingface', ['HF_TOKEN']],
  ['kimi-coding', ['KIMI_API_KEY']],
  ['moonshotai', ['MOONSHOT_API_KEY']],
  ['vercel-ai-gateway', ['AI_GATEWAY_API_KEY']],
]);

export function piProviderVariables(place: ModelPlace): string[] {
  const folder = agentFolder(place);
  const own = valueAt(readSettings(join(folder, 'models.json')), 'providers');
  const logins = readSettings(join(folder, 'auth.json'));
  const chosen = chosenProviders(place, own);
  const ids = chosen.length > 0 ? chosen : [own, logins].flatMap(entriesOf).map(([id]) => id);
  if (ids.length === 0) return variablesOfAnyProvider(place.env);
  return ids.flatMap((id) => [
    ...variablesOfProvider(id),
    ...(KEYS.get(id) ?? []),
    ...cloudVariables(textIn([own], id, 'api')),
    ...shellVariablesIn([valueAt(own, id), valueAt(logins, id, 'key')]),
  ]);
}

function chosenProviders(place: ModelPlace, own: unknown): string[] {
  const model = place.model ?? flagValues(place.command, '--model').at(-1);
  // A model of the user's own can be named without its provider, and its id may hold a slash.
  const offering = entriesOf(own)
    .filter(([, provider]) =>
      entriesOf(valueAt(provider, 'models')).some(([, one]) => model && valueAt(one, 'id') === model),
    )
    .map(([id]) => id);
  const named = flagValues(place.command, '--provider').at(-1) ?? providerOfModel(model);
  if (named || offering.length > 0) return named ? [named, ...offering] : offering;
  const usual = textIn(settingsOf(place), 'defaultProvider');
  return usual ? [usual] : [];
}
