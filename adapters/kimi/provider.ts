/** In Kimi Code's config a model names its provider, and the provider names the variable that holds its key. */
import { join } from 'node:path';
import type { ModelPlace } from '../common/adapter.ts';
import { cloudVariables } from '../common/providers.ts';
import { readSettings, settingsFolder, textIn } from '../common/settings.ts';

export function kimiProviderVariables(place: ModelPlace): string[] {
  const config = [readSettings(join(settingsFolder(place, 'KIMI_CODE_HOME', '.kimi-code'), 'config.toml'))];
  const model = place.model ?? textIn(config, 'default_model') ?? '';
  const provider = textIn(config, 'models', model, 'provider') ?? textIn(config, 'default_provider') ?? '';
  const key = textIn(config, 'providers', provider, 'api_key_env');
  const type = textIn(config, 'providers', provider, 'type') ?? place.env.KIMI_MODEL_PROVIDER_TYPE;
  return ['KIMI_*', ...(key ? [key] : []), ...cloudVariables(type)];
}
