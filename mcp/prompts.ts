/**
 * The prompts, which main agents show as slash commands. Each only tells the model what to call. One may be fetched
 * with a placeholder argument just to be listed, so fetching does nothing and one text serves with or without a value.
 */
import type { Prompt } from '@modelcontextprotocol/server';
import { oneLine } from '../adapters/text/text.ts';

const ARGUMENT_CHARS = 200;
const JOB = { name: 'job', description: "A job's id, or its subagent's alias" };
const FIND_JOB = 'For an alias, action "status" gives the id of its latest job.';

const COMMANDS = [
  {
    name: 'agents',
    description: "List Squad's agents, or show one",
    argument: { name: 'agent', description: "An agent's name" },
    named: 'call it with action "get" and that agent. Show me its description, file, CLI, model, tools and prompt.',
    unnamed: 'call it with action "list". Show me each agent\'s name, source and description, and any skipped files.',
  },
  {
    name: 'status',
    description: "Show Squad's jobs in this repository, or one of them",
    argument: JOB,
    named: `call it with action "poll" and that jobId. Show me its state, and its reply, question or error. ${FIND_JOB}`,
    unnamed: 'call it with action "status". Show me the jobs in a table, first those that wait for an answer.',
  },
  {
    name: 'cancel',
    description: "Cancel one of Squad's jobs",
    argument: JOB,
    named: `call it with action "cancel" and that jobId, and tell me how the job ended. ${FIND_JOB}`,
    unnamed: 'call it with action "status", show me the unfinished jobs, and ask me which one to cancel.',
  },
  {
    name: 'background',
    description: "Move one of Squad's jobs to the background",
    argument: JOB,
    named: `call it with action "detach" and that jobId. Wait for it no more: you will be told when it ends. ${FIND_JOB}`,
    unnamed: 'do so for the job that you last waited for. If there is none, show me the running jobs and ask me which.',
  },
];

export function listPrompts(): Prompt[] {
  return COMMANDS.map(({ name, description, argument }) => ({
    name,
    description,
    arguments: [{ ...argument, required: false }],
  }));
}

export function getPrompt(params: Record<string, unknown> = {}) {
  const command = COMMANDS.find(({ name }) => name === params.name);
  if (!command) {
    const names = COMMANDS.map(({ name }) => name).join(', ');
    return { error: { code: -32602, message: `There is no such prompt. The prompts are ${names}.` } };
  }
  const { description, argument, named, unnamed } = command;
  const given = (params.arguments as Record<string, unknown> | undefined)?.[argument.name] ?? '';
  const text = [
    `Use Squad's subagent tool. The ${argument.name} that I name: ${JSON.stringify(oneLine(String(given), ARGUMENT_CHARS))}`,
    `If I named one, ${named}`,
    `If that is empty, ${unnamed}`,
  ].join('\n');
  return { result: { description, messages: [{ role: 'user', content: { type: 'text', text } }] } };
}
