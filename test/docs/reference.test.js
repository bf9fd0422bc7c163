/** Makes docs/reference.md from the programs themselves. `npm run docs` rewrites it. */

import { expect, test } from 'vitest';
import { httpStatusOf } from '../../cli/http/statuses.ts';
import { buildProgram } from '../../cli/program.ts';
import { exitCodeOfJob, exitCodeOfRefusal } from '../../cli/terminal/exit-codes.ts';
import { inputSchemaOf } from '../../engine/api/json-schemas.ts';
import { OPERATIONS } from '../../engine/api/registry.ts';
import { KIND_OF_CODE } from '../../engine/base/errors.ts';
import { describeTool } from '../../mcp/tools/describe.ts';
import { TOOLS } from '../../mcp/tools/table.ts';

const MEANINGS = {
  validation_error: 'An argument or a file is wrong. The message says which',
  unknown_cli_type: 'No CLI has that name',
  permission_profile_unknown: 'The CLI has no such profile',
  claude_input_requires_english: '`english_input` is on, and the message is in another script',
  config_invalid: 'A config file or variable is wrong',
  session_not_found: 'No session has that id',
  subagent_not_found: 'No subagent has that alias or id here',
  artifact_not_found: 'No artifact has that id',
  job_not_found: 'No job has that id, or it was pruned',
  agent_not_found: 'No agent has that name',
  plan_not_found: 'This repository has no such plan',
  task_not_found: 'The plan has no such task',
  alias_in_use: 'An open subagent of the session has that alias',
  choice_settled: 'The choice was answered or withdrawn before',
  subagent_closed: 'The subagent was closed for good',
  idempotency_conflict: 'The key was used for another request',
  apply_conflict: 'The work conflicts with a change of yours, so nothing was changed',
  workflow_not_found: 'No workflow has that name, or its file does not exist',
  schedule_not_found: 'This repository has no [schedule](schedules.md) of that name',
  workflow_failed: "A workflow's own code threw, or passed a limit",
  steps_failed: 'Steps of a workflow failed, and it did not catch that',
  step_cancelled: "Someone cancelled the job of a workflow's step",
  command_failed: 'A [command job](library.md#commands) exited with an error, or could not be run',
  command_interrupted: 'A crash or a stop cut a command job off, and it was not run again',
  check_failed: "A turn's checks, or a task's evidence, do not pass",
  git_failed: 'Git refused, a worktree could not be made or saved, or a submodule was changed in one',
  context_guard: "The subagent's context is [too full](context.md)",
  context_lost: 'The CLI no longer has the conversation',
  depth_limit: 'A subagent may not [delegate](agents.md) this deep',
  budget_exceeded: 'A [budget](agents.md#budgets) is spent',
  images_unsupported: 'The CLI or its model takes no [images](images.md)',
  input_too_large: 'A [limit](limits.md) was passed',
  rate_limited: 'The usage limit outlasted every pause',
  internal_error: "A fault in Squad. Its home's logs may say more",
  cli_failed: 'The CLI failed, and its attempts are spent',
  empty_reply: 'The turn ended with no text',
  reply_cut_off: "The reply was cut off at the model's limit of tokens",
  turn_stopped: 'A hook of yours blocked the prompt or ended the turn',
  output_invalid: 'The reply does not fit the schema, after one repair',
  adapter_unavailable: 'The CLI is not installed, or does not start',
  auth_required: 'The CLI is not logged in',
  billing: "The CLI's account has no credit",
  store_unavailable: 'Redis cannot be reached, or the disk is full',
  send_timeout: 'The turn showed no sign of life, or ran out of working time',
};
const ONLY_OF_JOBS = [
  'context_lost',
  'workflow_failed',
  'steps_failed',
  'step_cancelled',
  'command_failed',
  'command_interrupted',
  'rate_limited',
  'cli_failed',
  'empty_reply',
  'reply_cut_off',
  'turn_stopped',
  'output_invalid',
  'billing',
];

const code = (text) => `\`${text}\``;
const row = (cells) => `| ${cells.map((cell) => String(cell ?? '').replaceAll('|', '\\|')).join(' | ')} |`;
const table = (head, rows) => [head, head.map(() => '---'), ...rows].map(row).join('\n');

function commandRows(command, parents = []) {
  const help = command.createHelp();
  const words = [...parents, command.name()];
  const below = help.visibleCommands(command).filter((child) => child.name() !== 'help');
  const rowsBelow = below.flatMap((child) => commandRows(child, words));
  // Each command that does something itself takes --json.
  if (below.length > 0 && !command.options.some(({ long }) => long === '--json')) return rowsBelow;
  const call = [...words.slice(1), ...command.registeredArguments.map(argumentTerm)].join(' ');
  const flags = command.options.filter(({ long, hidden }) => long !== '--json' && !hidden);
  return [[code(call), command.description(), flags.map(({ flags: term }) => code(term)).join(' ')], ...rowsBelow];
}

function argumentTerm(argument) {
  const name = argument.name() + (argument.variadic ? '...' : '');
  return argument.required ? `<${name}>` : `[${name}]`;
}

function toolRow({ name, inputSchema: { properties = {}, required = [] } }) {
  const terms = Object.entries(properties).map(([key, { enum: values }]) => {
    const term = code(values ? `${key}: ${values.join('|')}` : key);
    return required.includes(key) ? `**${term}**` : term;
  });
  return [code(name), terms.join(', ')];
}

function operationRow([name, { summary, route, input }]) {
  const { properties = {}, required = [] } = inputSchemaOf(input);
  const terms = Object.keys(properties).map((key) => (required.includes(key) ? `**${code(key)}**` : code(key)));
  return [code(name), summary, [route].flat().map(code).join(', '), terms.join(', ')];
}

function exitOf(error) {
  const state = error === 'send_timeout' ? 'timeout' : ONLY_OF_JOBS.includes(error) && 'failed';
  return state ? exitCodeOfJob({ state, error: { code: error } }) : exitCodeOfRefusal(error);
}

test('the reference is up to date', async () => {
  expect(Object.keys(MEANINGS).sort()).toEqual(Object.keys(KIND_OF_CODE).sort());
  const errors = Object.entries(MEANINGS).map(([error, meaning]) => [
    code(error),
    meaning,
    code(KIND_OF_CODE[error]),
    exitOf(error),
    httpStatusOf(error),
  ]);
  await expect(`# Reference

<!-- Made by \`npm run docs\`. -->

This page lists every command, MCP tool, operation and error code. Config keys are in [Configuration](configuration.md#keys), and a plan's keys in [its schema](plan.schema.json).

## Commands

Each follows \`squad\`, and also takes \`--json\`. \`--help\` explains its flags.

${table(['Command', 'What it does', 'Flags'], commandRows(buildProgram()))}

## MCP tools

Bold arguments are required. [MCP](mcp.md#tools) says what each tool does, and \`tools/list\` explains the arguments.

${table(['Tool', 'Arguments'], TOOLS.map(describeTool).map(toolRow))}

## Operations

An operation is one thing that a program can ask of Squad. Each is a method of [the library](library.md) and a route of [the HTTP API](http.md). Bold arguments are required. The
library's types and the OpenAPI document explain them, and give each result's shape.

${table(['Operation', 'What it does', 'Route', 'Arguments'], Object.entries(OPERATIONS).map(operationRow))}

## A job's result

HTTP, the library and \`--json\` give the same object. MCP gives [a part of it](mcp.md#results).

| Field | Value |
| --- | --- |
| \`job_id\`, \`session_id\`, \`subagent_id\`, \`alias\` | What it is, and whose |
| \`cli\`, \`model\`, \`profile\`, \`host\` | Who did the work. After a fallback, the CLI that answered |
| \`state\` | [One of eight](failures.md#a-jobs-states), with \`reason\` and \`retry_at\` where it waits |
| \`status\` | Agent Squad's word for that state |
| \`attempts\`, \`retry_of\` | How often it was tried; the job that it repeats |
| \`reply\`, \`output\` | The final text; the checked object, where a schema was given |
| \`truncated\`, \`artifact_id\` | Over MCP, where the reply was [cut](mcp.md#size) |
| \`choices\` | The pending ones: \`{choice_id, kind, question, options, recommendation}\` |
| \`worktree\` | \`{path, branch, base, changed_files, diff_artifact_id, left_behind}\`, where it has one |
| \`checks\` | \`[{command, result, exit_code, output}]\`, where it has any. Long output adds \`first_error\` and \`log\` |
| \`error\` | \`{code, kind, message, hint}\` |
| \`exit_code\`, \`stdout\`, \`stderr\` | Of a [command](library.md#commands) |
| \`parent\` | \`{kind, id}\` of what it is a part of, such as a plan |
| \`actions\` | What can be done with it now |
| \`usage\`, \`context\` | This job's tokens and cost; the [conversation's size](context.md) |
| \`notices\` | Short lines, such as other jobs that finished or a fallback that was taken |

## Error codes

The HTTP status is that of a refused request. A job that fails is a result, with status 200 and its code in \`error\`. Where the
table has exit code 2, that is for a refused request too: a job that fails with the same error gives 1.

${table(['Code', 'Meaning', 'Kind', 'Exit', 'HTTP'], errors)}
`).toMatchFileSnapshot('../../docs/reference.md');
});

test('whatever is not found gives exit code 4, as the manual says', () => {
  const codes = Object.keys(KIND_OF_CODE).filter((error) => KIND_OF_CODE[error] === 'not_found');
  expect(codes.filter((error) => exitCodeOfRefusal(error) !== 4)).toEqual([]);
});

test('the routes that browsers know are those of the registry', async () => {
  const routes = Object.fromEntries(Object.entries(OPERATIONS).map(([name, { route }]) => [name, route]));
  await expect(`${JSON.stringify(routes, null, 2)}\n`).toMatchFileSnapshot('../../client/routes.generated.json');
});
