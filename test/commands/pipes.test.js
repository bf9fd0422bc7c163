/** Commands between a shell's real pipes. Node's own `pipe` is a socket, which Squad treats differently. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { eventually, sharedSquad } from '../support/fixtures.js';
import { programFile } from '../support/squad.js';
import { workOf } from '../support/work.js';

const squad = sharedSquad();
const work = workOf(squad);

/** Runs a line of bash in which `squad` is the built program. `ended` gives the exit code. */
function shell(line, program = 'squad') {
  const script = `set -o pipefail; squad() { "$0" "$PROGRAM" "$@"; }; ${line}`;
  const env = { ...squad.env, PROGRAM: programFile(program) };
  const child = spawn('bash', ['-c', script, process.execPath], { cwd: squad.work, env });
  const said = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (text) => (said[name] += text));
  return { stdin: child.stdin, said, ended: once(child, 'close').then(([code]) => code) };
}

describe.concurrent('input', () => {
  test.for([
    ['says nothing at first', 'cat', 'mock: Why?\n\nlate\n'],
    ['stops halfway', '(echo early; cat)', 'mock: Why?\n\nearly\nlate\n'],
  ])('a pipe that %s is read to its end, with a word meanwhile', async ([, source, reply], { expect }) => {
    const { stdin, said, ended } = shell(`${source} | squad run --cli mock 'Why?'`);
    await eventually(() => expect(said.stderr).toMatch(/Waiting for the piped input.*--no-stdin/));
    stdin.end('late');
    expect([await ended, said.stdout]).toEqual([0, reply]);
  });

  test('a socket that stays silent is left out, with a word', async ({ expect }) => {
    expect(await squad.run(['run', '--cli', 'mock', 'hi'], { input: null })).toMatchObject({
      code: 0,
      stdout: 'mock: hi\n',
      stderr: expect.stringContaining('left out'),
    });
  });

  test.for([
    ['has begun to send', [], 'early '],
    ['is asked for', ['--file', '-'], ''],
  ])('a socket that %s is read to its end', async ([, flags, first], { expect }) => {
    const command = squad.start(['run', '--cli', 'mock', 'Why?', ...flags], { input: null });
    command.stdin.write(first);
    await eventually(() => expect(command.said.stderr).toContain('Waiting for the piped input'));
    command.stdin.end('late');
    expect((await command.ended).stdout).toBe(`mock: Why?\n\n${first}late\n`);
  });
});

describe('a reader that has left', () => {
  /** The reader is gone before the command starts, so that every write fails. */
  const intoClosedPipe = (command, program) =>
    shell(`exec 3> >(true); wait $!; squad ${command} </dev/null >&3 2>&3`, program).ended;

  test.for([
    [`run --cli mock '[flood 300000]'`, 0],
    [`run --cli mock --json '[flood 300000] [fail invalid]'`, 1],
    [`run --cli mock '[choice Which? | a | b]'`, 3],
    ['jobs show job_0 --json', 4],
    ['run --no-such-flag --json', 2],
    ['--help', 0],
  ])('leaves the exit code of `%s` at %i', async ([command, code]) => {
    expect(await intoClosedPipe(command)).toBe(code);
  });

  test.for([
    ['agent-squad', 'jobs show job_0 --json', 4],
    ['squad-mcp', '--help', 0],
    ['squad-hook', '', 0],
  ])('leaves the exit code of %s as it is', async ([program, command, code]) => {
    expect(await intoClosedPipe(command, program)).toBe(code);
  });

  test.for(['', '--json'])(
    'has not been shown the question, so the next message does not answer it %s',
    async (flag) => {
      const alias = `unseen${flag}`;
      const ask = `squad run --cli mock --alias ${alias} ${flag} '[choice Drop the table? | yes | no]' >&3 2>&3`;
      const { said, ended } = shell(`exec 3> >(true) </dev/null; wait $!; ${ask}; squad send ${alias} next; exit $?`);
      expect([await ended, said.stderr]).toEqual([3, expect.stringMatching(/queued behind.*Drop the table/s)]);
    },
  );

  test('ends `jobs logs -f`, and the job goes on', async () => {
    const gate = work.gate();
    const job = await work.begin(`[say begun] ${gate.wait}`);
    await work.said(job, 'begun');
    expect(await intoClosedPipe(`jobs logs ${job.job_id} -f`)).toBe(0);
    gate.open();
    expect((await work.result(job)).state).toBe('completed');
  });
});

test.runIf(existsSync('/dev/full'))('output that a full disk loses is a failure, and hides no other', async () => {
  const { said, ended } = shell('squad run --cli mock --no-stdin hi >/dev/full');
  expect([await ended, said.stderr]).toEqual([1, expect.stringContaining('could not be written')]);
  expect(await shell('squad jobs show job_0 --json >/dev/full').ended).toBe(4);
});
