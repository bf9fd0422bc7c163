/** Every tool, in the order that hosts list them. */

import { requestChoice, resolveChoice, waitForChoice } from '../../engine/api/choices.ts';
import { getMessages } from '../../engine/api/messages.ts';
import { sendMessage } from '../../engine/api/send.ts';
import { spawnSubagent } from '../../engine/api/spawn.ts';
import { stopSubagent } from '../../engine/api/stop.ts';
import { listSubagentTypes } from '../../engine/api/subagent-types.ts';
import { getSubagentStatus } from '../../engine/api/subagents.ts';
import { waitForSubagent } from '../../engine/api/wait.ts';
import { SquadError } from '../../engine/base/errors.ts';
import { shown } from '../../engine/base/input/lenient.ts';
import { getArtifact, postArtifact } from '../../engine/core/artifacts.ts';
import { startSession } from '../../engine/core/sessions.ts';
import type { ToolAnswer } from '../results/envelope.ts';
import { jobAnswer, jobsAnswer } from '../results/jobs.ts';
import { artifactPage, messagesPage } from '../results/pages.ts';
import { typesAnswer } from '../results/subagent-types.ts';
import { PLAN_TOOLS } from './plans.ts';
import { subagentTool } from './subagent.ts';
import { running, type Tool } from './tool.ts';

export const TOOLS: Tool[] = [
  subagentTool,
  {
    name: 'start_session',
    description:
      'Begin a separate piece of work, with its own aliases and timeline. Optional: one is made on first need.',
    effect: 'records',
    ...running(startSession),
  },
  {
    name: 'list_subagent_types',
    description: 'The CLIs that are installed, with their models and hints on what each suits.',
    effect: 'reads',
    ...running(listSubagentTypes, typesAnswer),
  },
  {
    name: 'spawn_subagent',
    description: 'Start a subagent and keep its assignment. It works only after send_to_subagent or wait_subagent.',
    effect: 'acts',
    ...running(spawnSubagent),
  },
  {
    name: 'send_to_subagent',
    description: 'Send a subagent a message and get its reply. It remembers its earlier turns.',
    effect: 'acts',
    ...running(sendMessage, jobAnswer),
  },
  {
    name: 'wait_subagent',
    description:
      "Wait until a job (job_id), several (job_ids) or a subagent's latest turn (alias) ends or asks something. If status is running, call it again.",
    effect: 'waits',
    ...running(waitForSubagent, (result) => ('results' in result ? jobsAnswer(result.results) : jobAnswer(result))),
  },
  {
    name: 'get_subagent_status',
    description: "A subagent's state, latest output and token use, without waiting.",
    effect: 'reads',
    ...running(getSubagentStatus),
  },
  {
    name: 'get_subagent_messages',
    description:
      'The newest messages of a subagent or session, oldest first. For older ones, pass next_offset as offset.',
    effect: 'reads',
    schema: getMessages.schema,
    run: async (...call) => ({ value: await messagesPage(...call) }),
  },
  {
    name: 'stop_subagent',
    description: "Cancel a subagent's running and queued jobs. Files that it changed stay changed.",
    effect: 'stops',
    ...running(stopSubagent),
  },
  {
    name: 'request_choice',
    description: 'As a subagent, ask whoever gave you the work to decide. If status is pending, call wait_choice.',
    effect: 'records',
    ...running(requestChoice, choiceAnswer),
  },
  {
    name: 'resolve_choice',
    description: "Answer a subagent's question or permission request. Its job goes on: call wait_subagent with job_id.",
    effect: 'acts',
    ...running(resolveChoice),
  },
  {
    name: 'wait_choice',
    description: 'Wait for the answer to a choice that you requested.',
    effect: 'waits',
    ...running(waitForChoice, choiceAnswer),
  },
  {
    name: 'post_artifact',
    description: 'Store a text that other agents can read by its id.',
    effect: 'records',
    ...running(postArtifact),
  },
  {
    name: 'get_artifact',
    description: 'Read an artifact, or the rest of a truncated reply, a page at a time until next_offset is null.',
    effect: 'reads',
    schema: getArtifact.schema,
    run: async (...call) => ({ value: await artifactPage(...call) }),
  },
  ...PLAN_TOOLS,
];

export function toolNamed(tools: Tool[], name: string): Tool {
  const found = tools.find((tool) => tool.name === name);
  if (found) return found;
  const names = tools.map((tool) => tool.name).join(', ');
  throw new SquadError('validation_error', `There is no tool ${shown(name)}.`, `The tools are: ${names}.`);
}

function choiceAnswer(choice: { status: string }): ToolAnswer {
  const next = 'No answer yet. Call wait_choice with choice_id; do not decide it yourself.';
  return { value: choice.status === 'pending' ? { ...choice, next } : choice };
}
