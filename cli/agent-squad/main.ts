/** `agent-squad` and `agent-squadd`. Both are `squad`, which sees what name it was started under. */
import { createRequire } from 'node:module';
import { programPath } from '../../adapters/common/programs.ts';

createRequire(import.meta.url)(programPath('squad'));
