/** `squad jobs`. */

import { followJob } from '../../client/follow.ts';
import { problemOf } from '../../engine/base/index.ts';
import type { JobState, LogEntry } from '../../engine/model/index.ts';
import { type ListFlags, listingOf } from '../invocation/command.ts';
import { untilInterrupted } from '../invocation/interrupts.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { questionsAmong, recordPrinted } from '../invocation/seen.ts';
import { choiceText, resolveCommand } from '../terminal/choices.ts';
import { EXIT, exitCodeOfRefusal } from '../terminal/exit-codes.ts';
import { age, clock, nameOf, span, spending } from '../terminal/format.ts';
import { questionOr, stateCell } from '../terminal/held-up.ts';
import { LogPrinter } from '../terminal/log-printer.ts';
import { toneOfState } from '../terminal/paint.ts';
import { stdoutClosed } from '../terminal/streams.ts';
import { headline, promptLines } from '../terminal/turn-view.ts';
import { jobIdOf } from './job-id.ts';

export async function list(invocation: Invocation, flags: ListFlags & { state?: JobState }) {
  const { jobs } = await invocation.squad.jobs.list({ ...listingOf(flags), state: flags.state });
  invocation.out.result(jobs, () =>
    invocation.out.list(
      ['JOB', 'STATE', 'ALIAS', 'CLI', 'AGE', 'PROMPT OR QUESTION'],
      jobs.map(({ job_id, kind, state, retry_at, alias, cli, created_at, prompt, ...held }) => [
        job_id,
        retry_at && !held.paused_until
          ? { text: `${state} to ${clock(retry_at)}`, tone: toneOfState(state) }
          : stateCell(state, held),
        alias ?? '-',
        cli ?? '-',
        age(created_at),
        questionOr(kind === 'turn' ? prompt : `(${kind}) ${prompt}`, held),
      ]),
      `No ${flags.state ? `${flags.state} ` : ''}jobs${flags.all ? '.' : ' here. --all lists those of other repositories.'}`,
    ),
  );
  await recordPrinted(invocation, { choices: questionsAmong(jobs) });
}

export async function show(invocation: Invocation, word: string) {
  const { out } = invocation;
  const job = await invocation.squad.jobs.show({ job_id: await jobIdOf(invocation, word) });
  out.result(job, () => {
    const { state, reason, retry_at, started_at, finished_at, progress } = job;
    out.fields({
      job: `${job.job_id} (${job.kind})`,
      state: {
        text: [state, retry_at && `until ${clock(retry_at)}`, reason && `(${reason})`].filter(Boolean).join(' '),
        tone: toneOfState(state),
      },
      progress: progress?.run_active && `${progress.assessment}, silent for ${span(progress.idle_ms ?? 0)}`,
      subagent:
        job.alias && `${job.alias} (${[job.cli, job.model, job.profile].filter(Boolean).join(', ')}) on ${job.host}`,
      session: job.session_id,
      parent: job.parent && [job.parent.id, job.parent.task].filter(Boolean).join(':'),
      'retry of': job.retry_of,
      joined: job.joined,
      accepted: clock(job.created_at),
      took: started_at && finished_at && span(Date.parse(finished_at) - Date.parse(started_at)),
      usage: spending(job.usage),
    });
    const section = (title: string, text: string | undefined) => {
      if (!text) return;
      out.line(`\n${title}`, 'bold');
      out.line(text);
    };
    const attempts = job.history.map(
      ({ started_at, cli, end, cause }) =>
        `${[clock(started_at), cli, end].filter(Boolean).join('  ')}${cause ? `: ${cause}` : ''}`,
    );
    section('Prompt', job.prompt);
    section('Images', job.images?.map(({ name, media_type }) => `${name} (${media_type})`).join('\n'));
    section('Attempts', attempts.length > 1 ? attempts.join('\n') : undefined);
    section('Reply', job.reply);
    section('Output', job.stdout);
    section('Error output', job.stderr);
    section(
      'Waits on',
      job.choices.map((choice) => `${choiceText(nameOf(job), choice)}\n${resolveCommand(choice)}`).join('\n\n'),
    );
    section('Notices', job.notices.join('\n'));
    section('Error', job.error && `${job.error.message}\n${job.error.hint}`);
  });
  await recordPrinted(invocation, { jobs: [job], choices: job.choices });
}

export function logs(invocation: Invocation, word: string, { follow }: { follow?: boolean }) {
  const { out } = invocation;
  return untilInterrupted(async (signal) => {
    const id = await jobIdOf(invocation, word);
    if (process.stdout.isTTY && !out.json) {
      const { prompt } = await invocation.squad.jobs.skim({ job_id: id, after: Number.MAX_SAFE_INTEGER });
      out.lines(promptLines(prompt, process.stdout.columns || 80));
    }
    const kept: LogEntry[] = [];
    const printer = new LogPrinter(process.stdout, out.paint);
    const job = await followJob(
      invocation.squad,
      id,
      (_job, entries) => (out.json ? kept.push(...entries) : printer.print(entries)),
      {
        timeoutMs: follow ? undefined : 0,
        signal: AbortSignal.any([signal, stdoutClosed]),
      },
    );
    printer.endLine();
    out.result(kept, () => out.note(headline(job).text, 'dim'));
    return signal.aborted ? EXIT.interrupted : EXIT.done;
  });
}

export async function cancel(invocation: Invocation, ids: string[]) {
  const { out } = invocation;
  const refusalOf = (job_id: string) => (error: unknown) => ({ job_id, refusal: problemOf(error) });
  await invocation.local().stack();
  // Looked up beforehand, so that the cancels go out in order.
  const wanted = await Promise.all(
    ids.map((word) =>
      invocation.squad.jobs
        .find({ ref: word, aliases: false })
        .then(({ job_id }) => job_id)
        .catch(refusalOf(word)),
    ),
  );
  // The last first: cancelling a running job lets the next in its mailbox start.
  const results = await Promise.all(
    wanted
      .toReversed()
      .map((id) => (typeof id === 'string' ? invocation.squad.jobs.cancel({ job_id: id }).catch(refusalOf(id)) : id)),
  ).then((reversed) => reversed.reverse());
  const values = results.map((result) =>
    'refusal' in result ? { job_id: result.job_id, error: result.refusal } : result,
  );
  out.result(ids.length === 1 ? values[0] : values, () => {
    for (const result of results) {
      if ('refusal' in result) out.problem(result.refusal);
      else if (result.cancel === 'requested') out.line(`${result.job_id}: cancel requested; ${result.reason}`);
      else
        out.line(
          `${result.job_id}: ${result.cancel === 'cancelled' ? 'cancelled' : `already finished (${result.state})`}`,
        );
    }
  });
  const refused = results.find((result) => 'refusal' in result);
  return refused ? exitCodeOfRefusal(refused.refusal.code) : EXIT.done;
}

export async function retry(invocation: Invocation, id: string) {
  const { out } = invocation;
  const job = await invocation.squad.jobs.retry({ job_id: id });
  out.result(job, () => {
    out.line(job.job_id);
    out.note(
      `${job.retry_of ? `${job.alias ? `Sent to ${job.alias}` : 'It runs'} again` : 'It is tried now'}. Wait for it with \`squad wait ${job.job_id}\`.`,
    );
  });
}
