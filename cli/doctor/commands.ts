import type { Command } from 'commander';
import { handle } from '../invocation/command.ts';

const DESCRIPTIONS = {
  discover: "show each coding CLI's path, version and login, and whether it has Squad's tools",
  doctor: 'check the CLIs, Redis, the workers and the config, and say how to fix what is wrong',
};

export function addDoctorCommands(program: Command): void {
  for (const name of ['discover', 'doctor'] as const) {
    handle(
      program.command(name).description(DESCRIPTIONS[name]).option('--strict', 'exit with 1 on a warning too'),
      async () => (await import('./doctor.ts'))[name],
    );
  }
}
