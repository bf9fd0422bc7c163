import { join } from 'node:path';
import type { StatePath } from './adapter.ts';

/** On macOS a CLI may keep its login in the keychain, which it writes when it renews that login. */
export const keychainIn = (home: string): StatePath => ({ path: join(home, 'Library/Keychains'), isOptional: true });
