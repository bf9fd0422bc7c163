/** Of the agents that a user can add, Squad knows the provider of one: Gemini CLI, which may be signed in to Vertex. */
import { join } from 'node:path';
import type { Place } from '../common/adapter.ts';
import { VERTEX, variablesOfUnknownCli } from '../common/providers.ts';
import { readSettings, settingsFolder, textIn } from '../common/settings.ts';

export function acpProviderVariables(name: string, place: Place): string[] {
  if (!place.command.some((word) => /(^|\/)gemini(-cli)?(@[^/]*)?$/.test(word)))
    return variablesOfUnknownCli(name, place.command);
  const settings = readSettings(join(settingsFolder(place, 'GEMINI_CLI_HOME', '.'), '.gemini/settings.json'));
  const login = textIn([settings], 'security', 'auth', 'selectedType');
  const isOnVertex = login ? login === 'vertex-ai' : place.env.GOOGLE_GENAI_USE_VERTEXAI === 'true';
  return ['GEMINI_API_KEY', 'GOOGLE_API_KEY', ...(isOnVertex ? VERTEX : [])];
}
