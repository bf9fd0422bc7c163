/** The operations that list workflows, run them, and read their runs. */

import { z } from 'zod';
import { shortText } from '../../base/index.ts';
import { existingDirectory } from '../../model/index.ts';
import { turnOptions } from '../../turns/index.ts';
import {
  acceptRerun,
  acceptRun,
  describeInput,
  draftRerun,
  draftRun,
  findRun,
  listWorkflows,
  runOptions,
  WORKFLOW_SOURCES,
  workflowSource,
} from '../../workflows/index.ts';
import { ANYONE, noSubagent } from '../definition/access.ts';
import { jobId, waitingOptions } from '../definition/arguments.ts';
import { operation } from '../definition/operation.ts';
import { resultOrId } from '../views/awaited.ts';
import { jobResult } from '../views/job.ts';
import { describeDryRun, describeRun, describeStepWhole, dryRunView, runView, stepDetail } from '../views/run.ts';
import { noteRetry } from './retried.ts';

const starting = {
  ...workflowSource,
  ...runOptions,
};

const repeating = {
  job_id: jobId,
  from: shortText.optional().describe("A step's id or label. It is repeated, with all that began after it had ended"),
  latest: z.boolean().default(false).describe("Read the workflow's files again"),
  script: z.string().optional().describe('A corrected script, in the place of the stored one'),
  ...runOptions,
};

const RUNNERS = noSubagent('run a workflow');

export const listAllWorkflows = operation({
  summary: 'The workflows that can be run by name. None of them is executed',
  route: 'GET /v1/workflows',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ cwd: shortText.optional() }),
  output: z.object({
    workflows: z.array(
      z.object({
        name: z.string(),
        description: z.string(),
        when_to_use: z.string().optional(),
        form: z.enum(['script', 'module']),
        source: z.enum(WORKFLOW_SOURCES),
        path: z.string(),
      }),
    ),
    problems: z.array(z.object({ path: z.string(), reason: z.string() })),
  }),
  run: (engine, caller, { cwd = '.' }) =>
    listWorkflows(engine, { cwd: existingDirectory(caller, cwd), env: caller.env }),
});

export const runWorkflow = operation({
  summary: 'Run a workflow, and wait for its result',
  route: 'POST /v1/workflows/runs',
  effect: 'acts',
  access: RUNNERS,
  needsDirectory: true,
  input: z.object({ ...starting, idempotency_key: turnOptions.idempotency_key, ...waitingOptions }),
  output: jobResult,
  async run(engine, caller, args) {
    const draft = await draftRun(engine, caller, args);
    return resultOrId(engine, caller, await acceptRun(engine, caller, draft, args.idempotency_key), args);
  },
});

export const dryRunWorkflow = operation({
  summary: 'Play a workflow with made-up results, starting no CLI and no command, and give its steps',
  route: 'POST /v1/workflows/dry-run',
  effect: 'reads',
  access: RUNNERS,
  needsDirectory: true,
  input: z.object(starting),
  output: dryRunView,
  run: async (engine, caller, args) => describeDryRun(engine, caller, await draftRun(engine, caller, args)),
});

export const showRun = operation({
  summary: "A workflow's run with its steps",
  route: 'GET /v1/workflows/runs/:job_id',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ job_id: jobId, timing: z.boolean().default(false).describe('Also when each step worked') }),
  output: runView,
  run: async (engine, caller, { job_id, timing }) => describeRun(engine, await findRun(engine, caller, job_id), timing),
});

export const showStep = operation({
  summary: "The input and the result of one of a run's steps",
  route: 'GET /v1/workflows/runs/:job_id/step',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ job_id: jobId, step: z.string().describe("The step's id") }),
  output: stepDetail,
  run: async (engine, caller, { job_id, step }) =>
    describeStepWhole(engine, await findRun(engine, caller, job_id), step),
});

export const showWorkflowInput = operation({
  summary: "The JSON Schema of a workflow's arguments. It loads the module, where that can write nothing",
  route: 'POST /v1/workflows/input',
  effect: 'reads',
  access: RUNNERS,
  needsDirectory: true,
  input: z.object({ name: shortText, cwd: workflowSource.cwd }),
  output: z.object({ schema: z.record(z.string(), z.unknown()).optional().describe('Absent if it exports no input') }),
  run: async (engine, caller, args) => ({ schema: await describeInput(engine, await draftRun(engine, caller, args)) }),
});

export const rerunWorkflow = operation({
  summary: 'Run a workflow again, keeping the results that still hold, and wait for its result',
  route: 'POST /v1/workflows/runs/:job_id/rerun',
  effect: 'acts',
  access: RUNNERS,
  input: z.object({ ...repeating, ...waitingOptions }),
  output: jobResult,
  async run(engine, caller, args) {
    const run = await findRun(engine, caller, args.job_id);
    return resultOrId(engine, caller, await noteRetry(engine, await acceptRerun(engine, caller, run, args)), args);
  },
});

export const previewRerun = operation({
  summary: 'A dry run of a rerun: the steps that it would keep, and those that it would run',
  route: 'POST /v1/workflows/runs/:job_id/preview',
  effect: 'reads',
  access: RUNNERS,
  input: z.object(repeating),
  output: dryRunView,
  async run(engine, caller, args) {
    const run = await findRun(engine, caller, args.job_id);
    return describeDryRun(engine, caller, await draftRerun(engine, caller, run, args));
  },
});
