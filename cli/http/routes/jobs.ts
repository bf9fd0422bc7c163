import { z } from 'zod';
import { cancelJob, getJobLog, listJobs, retryJob, showJob } from '../../../engine/api/jobs.ts';
import { type Operation, operation } from '../../../engine/api/operation.ts';
import { delegate, delegateBatch } from '../../../engine/api/run.ts';
import { waitForSubagent } from '../../../engine/api/wait.ts';
import { SquadError } from '../../../engine/base/errors.ts';
import { directory, listOf, route } from './route.ts';

const JOB = '/v1/jobs/:job_id';

/** New work must say where it happens. */
function placed<Schema extends z.ZodObject, Result>(inner: Operation<Schema, Result>) {
  const schema = z.object({
    ...inner.schema.shape,
    session_id: z.string().optional().describe("Default: the latest session of cwd's repository"),
    cwd: directory.optional().describe("Needed, and absolute, unless session_id is given. Default: the session's"),
  });
  return operation(schema, (engine, caller, args) => {
    if (args.cwd || args.session_id) return inner(engine, caller, args as z.input<Schema>);
    const hint = 'Give cwd as an absolute path, or a session_id.';
    throw new SquadError('validation_error', 'The request names no directory to work in.', hint);
  });
}

const { job_id, job_ids, until, timeout_ms, after_output_event_count } = waitForSubagent.schema.shape;
const waitForOne = operation(
  z.object({ job_id: job_id.unwrap(), timeout_ms, after_output_event_count }),
  waitForSubagent,
);
const waitForSeveral = operation(z.object({ job_ids: job_ids.unwrap(), until, timeout_ms }), waitForSubagent);

export const JOB_ROUTES = [
  route('POST /v1/jobs', 'delegate', 'Give a task to a new subagent', placed(delegate)),
  route('POST /v1/jobs/batch', 'delegateBatch', 'Give several tasks to new subagents', placed(delegateBatch)),
  route('GET /v1/jobs', 'listJobs', 'Jobs, newest first', listOf('jobs', listJobs)),
  route('POST /v1/jobs/wait', 'waitForJobs', 'Wait for all or any of several jobs', waitForSeveral),
  route(`GET ${JOB}`, 'showJob', 'A job with its prompt and attempts', showJob),
  route(`GET ${JOB}/logs`, 'getJobLog', "A job's text and tool calls", getJobLog),
  route(`POST ${JOB}/wait`, 'waitForJob', 'Wait until a job ends or asks', waitForOne),
  route(`POST ${JOB}/cancel`, 'cancelJob', 'Cancel a job', cancelJob),
  route(`POST ${JOB}/retry`, 'retryJob', 'Send its message again, as a new job', retryJob),
];
