import { Command, CommanderError } from 'commander';
import { agentSquadProgram } from '../adapters/common/programs.ts';
import { plain } from '../adapters/text/plain.ts';
import { version } from '../package.json';
import { addDaemonCommands, asDaemon } from './agent-squad/commands.ts';
import { addAgentCommands } from './agents/commands.ts';
import { addChoiceCommands } from './choices/commands.ts';
import { addCompletionCommands } from './completion/commands.ts';
import { addDoctorCommands } from './doctor/commands.ts';
import { addInstallCommands } from './install/commands.ts';
import { SEE_HELP } from './invocation/command.ts';
import { addJobCommands } from './jobs/commands.ts';
import { addScheduleCommands } from './schedules/commands.ts';
import { addSessionCommands } from './sessions/commands.ts';
import { addStackCommands } from './stack/commands.ts';
import { addStoreCommands } from './store/commands.ts';
import { addTaskCommands } from './tasks/commands.ts';
import { EXIT } from './terminal/exit-codes.ts';
import { addWebCommands } from './web/commands.ts';
import { addWorkflowCommands } from './workflows/commands.ts';

const EXAMPLES = `Examples:
  squad run --cli codex --alias fix "Make the failing test pass"
  squad send fix "Now add a test for the empty case"
  git diff | squad run --profile readonly "Review this"
  squad jobs ls
`;

export function buildProgram(wantsJson = false): Command {
  const name = agentSquadProgram() ?? 'squad';
  const program = new Command(name)
    .version(version)
    .exitOverride()
    .showHelpAfterError(wantsJson ? false : SEE_HELP)
    .configureOutput({ outputError: (text, write) => wantsJson || write(plain(text).replace(/^error/, 'squad')) });
  if (name === 'agent-squadd') return asDaemon(program);
  program
    .description('Hand work to your other coding CLIs, and trust that it gets done.')
    .addHelpText('before', EXAMPLES);
  addJobCommands(program);
  addChoiceCommands(program);
  addSessionCommands(program);
  addTaskCommands(program);
  addWorkflowCommands(program);
  addScheduleCommands(program);
  addAgentCommands(program);
  program.commandsGroup('Run Squad itself:');
  addWebCommands(program);
  addStackCommands(program);
  addDoctorCommands(program);
  addInstallCommands(program);
  addCompletionCommands(program);
  addStoreCommands(program);
  if (name === 'agent-squad') addDaemonCommands(program);
  return program.commandsGroup('Set up:').helpCommand('help [command]', 'show what a command takes');
}

export async function runProgram(args: string[]): Promise<void> {
  const wantsJson = args.includes('--json');
  try {
    await buildProgram(wantsJson).parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return;
    process.exitCode = EXIT.refused;
    if (!wantsJson) return;
    const message = error.message.replace(/^error: /, '');
    const hint = message.includes("'--json'")
      ? 'Put it after the whole command, as in `squad jobs ls --json`.'
      : SEE_HELP;
    console.log(JSON.stringify({ error: { code: 'validation_error', kind: 'invalid', message, hint } }));
  }
}
