/** One request, and all that the subagent did about it. */

import { Link } from 'wouter';
import { useLog } from '../../data/log.ts';
import { paths } from '../../data/paths.ts';
import type { Turn } from '../../data/types.ts';
import { Checks } from '../../parts/checks.tsx';
import { JobActions } from '../../parts/job-actions.tsx';
import { Question } from '../../parts/question.tsx';
import { counted, spent } from '../../ui/format.ts';
import { Problem, Words } from '../../ui/notice.tsx';
import { Facts } from '../../ui/page.tsx';
import { Status } from '../../ui/status.tsx';
import { Elapsed, When } from '../../ui/time.tsx';
import { Prompt } from './prompt.tsx';
import { Transcript } from './transcript.tsx';

/** `steers` are the messages that have joined it. */
export function TurnView({ turn, steers }: { turn: Turn; steers: Turn[] }) {
  const {
    job_id,
    subagent_id,
    state,
    error,
    reason,
    choices,
    checks,
    has_diff,
    joined,
    started_at,
    finished_at,
    created_at,
  } = turn;
  const log = useLog(job_id, state);
  const told = log?.entries.flatMap((entry) => (entry.type === 'notice' ? entry.text : [])) ?? [];
  return (
    <article className="turn" id={job_id}>
      <Prompt text={log?.prompt ?? turn.prompt} at={created_at} />
      {joined ? (
        <p className="log-notice">It joined the running turn.</p>
      ) : (
        <>
          {log && <Transcript log={log} turn={turn} steers={steers} />}
          {turn.notices.map(
            (notice) =>
              log &&
              !told.some((text) => notice.startsWith(text.slice(0, 200))) && (
                <p key={notice} className="log-notice">
                  <Words>{notice}</Words>
                </p>
              ),
          )}
          {choices.map((choice) => (
            <div key={choice.choice_id} className="card asking">
              <Question choice={choice} />
            </div>
          ))}
          {checks && <Checks runs={checks} />}
          {error && <Problem problem={error} />}
          <div className="turn-end">
            <Status state={state} />
            <Facts
              items={[
                !error && reason && <Words key="reason">{reason}</Words>,
                turn.retry_at && <When key="again" at={turn.retry_at} />,
                started_at && (finished_at || state === 'running') && (
                  <Elapsed key="time" from={started_at} to={finished_at} />
                ),
                spent(turn.usage),
                turn.attempts > 1 && counted(turn.attempts, 'attempt'),
                has_diff && subagent_id && (
                  <Link key="diff" href={paths.review(subagent_id, job_id)}>
                    This turn's diff
                  </Link>
                ),
                <Link key="details" href={paths.details(job_id)}>
                  Details
                </Link>,
              ]}
            />
            <div className="actions">
              <JobActions job={turn} />
            </div>
          </div>
        </>
      )}
    </article>
  );
}
