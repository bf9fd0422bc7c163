/** Keeps a conversation resumable for someone who has only exported a key, and has chosen no login in Gemini CLI. */
import { join } from 'node:path';
import type { Launch } from '../common/adapter.ts';
import { chosenGeminiLogin, geminiHome } from '../common/gemini-login.ts';
import { directoriesDownTo } from '../common/settings.ts';
import { envFile } from '../presets/project.ts';

const ADDRESS = 'GOOGLE_GEMINI_BASE_URL';
const USUAL_ADDRESS = 'https://generativelanguage.googleapis.com';

/**
 * With a key alone it makes a conversation but refuses to reopen one. It does both once it is told the service's
 * address, so this gives it the address that it would use anyway, unless the user has named another.
 */
export function loginVariables(launch: Launch): Record<string, string> {
  const { env, cwd, nativeId } = launch;
  if (chosenGeminiLogin(launch) || env[ADDRESS] || !(env.GEMINI_API_KEY || nativeId)) return {};
  const folders = [...directoriesDownTo(cwd), join(geminiHome(launch), '..')];
  const files = folders.flatMap((folder) => ['.env', '.gemini/.env'].map((name) => envFile(join(folder, name))));
  return files.some(({ grants }) => grants.includes(ADDRESS)) ? {} : { [ADDRESS]: USUAL_ADDRESS };
}
