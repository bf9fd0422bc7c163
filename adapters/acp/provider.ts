/** Of the agents that a user can add, Squad knows the provider of one: Gemini CLI, which may be signed in to Vertex. */
import type { Place } from '../common/adapter.ts';
import { geminiProviderVariables } from '../common/gemini-login.ts';
import { variablesOfUnknownCli } from '../common/providers.ts';

export function acpProviderVariables(name: string, place: Place): string[] {
  const isGemini = place.command.some((word) => /(^|\/)gemini(-cli)?(@[^/]*)?$/.test(word));
  return isGemini ? geminiProviderVariables(place) : variablesOfUnknownCli(name, place.command);
}
