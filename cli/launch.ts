/** `squad`. Reading the commands takes longer than most of them run, so this starts them from V8's code cache. */
import { readFileSync } from 'node:fs';
import { agentSquadProgram, programPath } from '../adapters/common/programs.ts';
import { loadCached } from '../workers/processes/code-cache.ts';
import { handleWriteErrors } from './terminal/streams.ts';

const isOnlyHelp = process.argv.length === 3 && ['--help', '-h'].includes(process.argv[2] ?? '');
if (isOnlyHelp && !agentSquadProgram()) {
  handleWriteErrors();
  process.stdout.write(readFileSync(programPath('squad').replace(/\.cjs$/, '-help.txt')));
} else loadCached(programPath('commands'));
