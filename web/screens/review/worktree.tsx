/** The review of a subagent's worktree, or of what one of its turns has changed there. */

import { Link, Redirect } from 'wouter';
import { paths } from '../../data/paths.ts';
import { useOperation } from '../../data/queries.ts';
import { squad } from '../../data/squad.ts';
import { once } from '../../data/stored.ts';
import type { Conversation, Turn } from '../../data/types.ts';
import { usePinned } from '../../diff/pinned.ts';
import { useComments } from '../../diff/use-comments.ts';
import { Checks } from '../../parts/checks.tsx';
import { Apply, Discard } from '../../parts/worktree-actions.tsx';
import { Markdown } from '../../text/markdown.tsx';
import { AskFirst } from '../../ui/action.tsx';
import { spent } from '../../ui/format.ts';
import { Notice, Problem } from '../../ui/notice.tsx';
import { Page, Project, Section, UnreadPage } from '../../ui/page.tsx';
import { useParameter } from '../../ui/parameter.ts';
import { Status, stateOfWork } from '../../ui/status.tsx';
import { tell } from '../../ui/toasts.tsx';
import { Review } from './review.tsx';
import { SendBack } from './send-back.tsx';

export function WorktreeReview({ id }: { id: string }) {
  const [turn] = useParameter<string>('turn', '');
  const query = useOperation('subagents.turns', { subagent_id: id });
  if (!query.data) return <UnreadPage title="Review" query={query} />;
  const { task } = query.data;
  if (task && !turn) return <Redirect to={paths.task(task.plan_id, task.task)} replace />;
  return <Work key={turn} conversation={query.data} turn={turn} />;
}

function Work({ conversation, turn }: { conversation: Conversation; turn: string }) {
  const { subagent, project, work, turns, attempts, task } = conversation;
  const { id, alias, actions, worktree } = subagent;
  const version = [worktree?.diff_artifact_id, worktree?.base, work];
  const ofAll = useOperation(
    'subagents.diff',
    { subagent_id: id },
    { version, enabled: !turn && actions.includes('diff') },
  );
  const ofTurn = useOperation('jobs.diff', { job_id: turn }, { version, enabled: turn !== '' });
  const query = turn ? ofTurn : ofAll;
  const { shown, files, catchUp } = usePinned<{ diff: string; tree?: string }>(
    query.data,
    ({ tree, diff }) => tree ?? diff,
  );
  const subject = task ? `${task.plan_id}:${task.task}` : id;
  const comments = useComments(subject);
  const latest = turns.findLast(({ job_id, joined }) => (turn ? job_id === turn : !joined));
  const checked = turn ? latest : turns.findLast(({ checks }) => checks);
  const isOutdated = !turn && checked && turns.slice(turns.indexOf(checked) + 1).some(({ has_diff }) => has_diff);
  const isAtWork = latest?.finished_at === null;

  async function send(message: string) {
    // What it changes now has to pass the same checks.
    const checks = turns.findLast((one) => one.check_commands)?.check_commands;
    await once(subject, message, (idempotency_key) =>
      squad.call('send', { subagent_id: id, message, checks, wait: false, idempotency_key }),
    );
    tell(`Sent to ${alias}.`);
  }
  return (
    <Page
      title={turn ? 'The diff of one turn' : 'Review'}
      trail={[[alias, paths.subagent(id, turn)]]}
      status={<Status state={stateOfWork(work, latest)} />}
      facts={[<Project key="project" path={project} />, subagent.cli_type, worktree?.branch, spent(subagent.usage)]}
      layout="fill"
    >
      <Review
        query={query}
        files={files}
        catchUp={catchUp}
        comments={comments}
        nothing={
          work === 'discarded'
            ? 'Its work was dropped'
            : worktree
              ? 'No file has changed'
              : 'It works in your checkout, so git diff shows its changes'
        }
        notice={isAtWork && <Notice tone="busy">{`${alias} is at work, and may change more.`}</Notice>}
        actions={
          <>
            {!turn && actions.includes('discard') && <Discard owner={subagent} />}
            {!turn && actions.includes('sync') && <Sync id={id} alias={alias} />}
            {!task && actions.includes('send') && (
              <SendBack subject={subject} to={alias} files={files} comments={comments} send={send} />
            )}
            {turn ? (
              <Link href={paths.review(id)} className="button primary">
                Review all its changes
              </Link>
            ) : (
              actions.includes('apply') &&
              files.length > 0 && <Apply owner={subagent} project={project} tree={shown?.tree} />
            )}
          </>
        }
      >
        <Section title="Checks">
          {isOutdated && <Notice>Files have changed since these ran.</Notice>}
          {checked?.checks ? <Checks runs={checked.checks} /> : <p className="muted">None was run.</p>}
        </Section>
        {latest?.error && <Problem problem={latest.error} />}
        {worktree?.left_behind?.length ? (
          <Notice>{`No commit can hold these, so they stay in the worktree: ${worktree.left_behind.join(', ')}`}</Notice>
        ) : null}
        {latest && <Reply key={latest.job_id} turn={latest} />}
        {attempts > 1 && <Link href={paths.compare(id)}>Compare the {attempts} attempts at this task</Link>}
      </Review>
    </Page>
  );
}

function Reply({ turn }: { turn: Turn }) {
  const reply = useOperation('jobs.skim', { job_id: turn.job_id }, { version: turn.state }).data?.reply;
  return (
    reply && (
      <Section title="Its reply">
        <Markdown>{reply}</Markdown>
      </Section>
    )
  );
}

function Sync({ id, alias }: { id: string; alias: string }) {
  async function sync() {
    const { state, error } = await squad.call('subagents.sync', { subagent_id: id, soft_timeout_ms: 10_000 });
    if (error) throw error;
    tell(
      state === 'completed'
        ? `The worktree of ${alias} is up to date.`
        : `${alias} is bringing its worktree up to date.`,
    );
  }
  return (
    <AskFirst label="Sync" title="Bring the worktree up to your checkout?" verb="Sync" run={sync}>
      <p>What is new in your checkout is merged into it. A conflict goes to {alias}.</p>
    </AskFirst>
  );
}
