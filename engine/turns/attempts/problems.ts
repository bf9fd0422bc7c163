/** The errors that a job can end with, each with a hint that says what to do next. */

import type { Failure } from '../../../adapters/common/failure.ts';
import { listed, preview } from '../../../adapters/text/text.ts';
import { argumentNamed, formatDuration, type Problem, stepTo, withoutMiddle } from '../../base/index.ts';
import { cliOf } from '../../config/index.ts';
import type { Subagent, SubagentJob } from '../../model/index.ts';

/** How the job is had again, as the end of a sentence. */
function retry(job: SubagentJob): string {
  if (job.kind === 'turn') return `run ${stepTo('jobs.retry', { job_id: job.id })}`;
  if (job.kind === 'spawn') return 'spawn it again';
  return job.kind === 'sync' ? 'sync it again' : 'reopen its task';
}

export function problemFor(job: SubagentJob, subagent: Subagent, failure: Failure): Problem {
  const { label, loginHint, installHint, testedVersion } = cliOf(subagent.setup);
  const said = preview(failure.message.trim(), 1500);
  switch (failure.kind) {
    case 'auth':
      return {
        code: 'auth_required',
        message: `${label} is not logged in, or its key was refused: ${said}`,
        hint: `${loginHint} Then ${retry(job)}.`,
      };
    case 'billing':
      return {
        code: 'billing',
        message: `${label}'s account cannot pay for this: ${said}`,
        hint: `Add credit or raise the account's spending limit, then ${retry(job)}.`,
      };
    case 'rate_limit':
      return {
        code: 'rate_limited',
        message: `${label} has stayed at its usage limit: ${said}`,
        hint: `Use another CLI, or ${retry(job)} later.`,
      };
    case 'missing':
      return { code: 'adapter_unavailable', message: `${label} could not be started: ${said}`, hint: installHint };
    case 'conversation_lost':
      return {
        code: 'context_lost',
        message: `${label} cannot reopen the conversation of "${job.alias}": ${said}`,
        hint: `Squad did not start a blank one. Send with ${argumentNamed('fresh')} to go on in a new one, from a summary of what was said.`,
      };
    case 'input_too_large':
      return {
        code: 'input_too_large',
        message: `${label} refused the input as too large: ${said}`,
        hint: `Send less, or send with ${argumentNamed('fresh')} to go on in a new conversation.`,
      };
    case 'no_images':
      return {
        code: 'images_unsupported',
        message: `${label} cannot be given images: ${said}. Nothing was sent.`,
        hint: 'Use another model or CLI, or send the message without images.',
      };
    case 'invalid':
      if (failure.hint) return { code: 'cli_failed', message: said, hint: `${failure.hint} Then ${retry(job)}.` };
      return {
        code: 'cli_failed',
        message: `${label} refused the request: ${said}`,
        hint: `Check the model, effort and directory${testedVersion ? `, and ${label}'s version: Squad is tested with ${testedVersion}` : ''}.`,
      };
    case 'cut_off':
      return {
        code: 'reply_cut_off',
        message: `${label}'s model reached its limit of tokens before it had finished: ${said}`,
        hint: `Send "${job.alias}" a message to go on, with ${argumentNamed('fresh')} if its context is full.`,
      };
    case 'stopped':
      return {
        code: 'turn_stopped',
        message: `${label} stopped the turn before the work was done: ${said}`,
        hint: `The hook or limit is one of ${label}'s own settings. Deal with its reason, then ${retry(job)}.`,
      };
    case 'offline':
    case 'overloaded':
    case 'transient': {
      const { failures } = job.setbacks;
      return {
        code: 'cli_failed',
        message: `${label} failed${failures > 1 ? ` ${failures} times` : ''}: ${said}`,
        hint: `See ${stepTo('jobs.logs', { job_id: job.id })}, then ${retry(job)}.`,
      };
    }
  }
}

export function emptyReply(job: SubagentJob): Problem {
  return {
    code: 'empty_reply',
    message: `${job.cli} ended its turn without a reply.`,
    hint: `${stepTo('jobs.logs', { job_id: job.id })} shows what it did. Send it a message to ask for the result.`,
  };
}

export function outputInvalid(job: SubagentJob, faults: string): Problem {
  return {
    code: 'output_invalid',
    message: `The reply does not fit the output schema, also after one repair: ${faults}.`,
    hint: `The reply is kept as text. Send "${job.alias}" a message, or loosen the schema.`,
  };
}

export function submoduleChanged(job: SubagentJob, { worktree }: Subagent, paths: string[]): Problem {
  return {
    code: 'git_failed',
    message: `"${job.alias}" has changed the submodule ${listed(paths)}, which Squad cannot carry into a commit or your checkout. The change is kept in ${worktree?.path}.`,
    hint: "Take it from there and undo it, or have the work done in the submodule's own repository.",
  };
}

export function workNotSaved({ alias }: SubagentJob, cause: string): Problem {
  return {
    code: 'git_failed',
    message: `The work of "${alias}" could not be committed, and stays in its worktree: ${cause}`,
    hint: `Mend the cause, then take the work with ${stepTo('subagents.apply', { alias })}. Or ask the subagent to mend it, with ${stepTo('send', { alias })}.`,
  };
}

export function worktreeBroken(job: SubagentJob, cause: string): Problem {
  return {
    code: 'git_failed',
    message: `The worktree of "${job.alias}" could not be used: ${withoutMiddle(cause, 1500)}`,
    hint: job.parent?.kind === 'plan' ? 'Mend that first.' : `Mend that, then ${retry(job)}.`,
  };
}

export function timedOut(job: SubagentJob): Problem {
  if (job.kind === 'spawn')
    return {
      code: 'send_timeout',
      message: `${job.cli} did not start in time.`,
      hint: 'Run it by hand in that directory to see what it waits for.',
    };
  return {
    code: 'send_timeout',
    message: `The turn was ended after ${formatDuration(job.settings.timeout_ms)} of working time.`,
    hint: `Send "${job.alias}" a message to go on, with a longer timeout if it needs one.`,
  };
}

export function stalled(job: SubagentJob): Problem {
  return {
    code: 'send_timeout',
    message: `The turn was ended after ${formatDuration(job.settings.stall_ms ?? 0)} without a sign of life.`,
    hint: `Send "${job.alias}" a message to go on. For work that is silent for longer, raise limits.stall.`,
  };
}

/** `cause` is what broke off the last attempt, if its keeper lived to tell. */
export function keptDying(job: SubagentJob, cause?: string): Problem {
  const times = `${job.setbacks.recoveries} times`;
  return {
    code: 'cli_failed',
    message: cause
      ? `The job was interrupted ${times}. The last cause: ${cause}`
      : `The process that keeps ${job.cli} died ${times}.`,
    hint: cause
      ? `Make sure that the disks of the repository and of Squad's home have room, and that nothing kills git. Then ${retry(job)}.`
      : `Check the machine's memory and disk, and the logs in Squad's home. Then ${retry(job)}.`,
  };
}
