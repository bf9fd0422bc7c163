/** Shell commands as jobs. */
export { acceptCommand, commandText, storeCommand } from './accept.ts';
export { COMMAND, commandOutput, writablePaths } from './kind.ts';
