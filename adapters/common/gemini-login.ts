/** How Gemini CLI is signed in. Its preset needs to know, and so does a user's own ACP entry for it. */
import { join } from 'node:path';
import type { Place } from './adapter.ts';
import { VERTEX } from './providers.ts';
import { readSettings, settingsFolder, textIn } from './settings.ts';

export const geminiHome = (place: Place) => join(settingsFolder(place, 'GEMINI_CLI_HOME', '.'), '.gemini');

/** The kind of login that the user has chosen in Gemini CLI. Someone who only exports a key has chosen none. */
export function chosenGeminiLogin(place: Place): string | undefined {
  return textIn([readSettings(join(geminiHome(place), 'settings.json'))], 'security', 'auth', 'selectedType');
}

export function geminiProviderVariables(place: Place): string[] {
  const login = chosenGeminiLogin(place);
  const isOnVertex = login ? login === 'vertex-ai' : place.env.GOOGLE_GENAI_USE_VERTEXAI === 'true';
  return ['GEMINI_API_KEY', 'GOOGLE_API_KEY', ...(isOnVertex ? VERTEX : [])];
}
