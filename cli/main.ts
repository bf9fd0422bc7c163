import { runProgram } from './program.ts';
import { handleWriteErrors } from './terminal/streams.ts';

handleWriteErrors();
void runProgram(process.argv.slice(2));
