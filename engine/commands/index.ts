/** Shell commands as jobs. */
export { acceptCommand } from './accept.ts';
export { COMMAND, commandOutput } from './kind.ts';
