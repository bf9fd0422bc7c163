/** The review of a subagent's worktree, or of what one of its turns has changed there. */

import { useState } from 'react';
import { Link, Redirect } from 'wouter';
import { paths } from '../../data/paths.ts';
import { ALL_TURNS, useOperation } from '../../data/queries.ts';
import { isFull, squad } from '../../data/squad.ts';
import { once } from '../../data/stored.ts';
import type { Conversation, Turn } from '../../data/types.ts';
import type { DiffFile } from '../../diff/parse.ts';
import { usePinned } from '../../diff/pinned.ts';
import type { Comments } from '../../diff/use-comments.ts';
import { useComments } from '../../diff/use-comments.ts';
import { Checks } from '../../parts/checks.tsx';
import { Apply, Discard } from '../../parts/worktree-actions.tsx';
import { Markdown } from '../../text/markdown.tsx';
import { AskFirst } from '../../ui/action.tsx';
import { Segments } from '../../ui/fields.tsx';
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
  const query = useOperation('subagents.turns', { subagent_id: id, limit: turn ? ALL_TURNS : undefined });
  if (!query.data) return <UnreadPage title="Review" query={query} />;
  const { task } = query.data;
  if (task && !turn) return <Redirect to={paths.task(task.plan_id, task.task)} replace />;
  return <Work key={turn} conversation={query.data} turn={turn} />;
}

function Work({ conversation, turn }: { conversation: Conversation; turn: string }) {
  const { subagent, project, work, turns, attempts, task, checks } = conversation;
  const { id, alias, actions, worktree } = subagent;
  const version = [worktree?.diff_artifact_id, worktree?.base, work, subagent.status];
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
  const runs = turn ? latest?.checks : checks?.runs;
  const isAtWork = latest?.finished_at === null;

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
        nothing={whyNoDiff(conversation)}
        notice={isAtWork && <Notice tone="busy">{`${alias} is at work, and may change more.`}</Notice>}
        actions={
          <>
            {!turn && actions.includes('discard') && <Discard owner={subagent} />}
            {!turn && actions.includes('sync') && <Sync id={id} alias={alias} />}
            {!task && actions.includes('send') && (
              <SendToSubagent conversation={conversation} files={files} comments={comments} />
            )}
            {turn ? (
              <Link href={paths.review(id)} className="button primary">
                Review all its changes
              </Link>
            ) : (
              actions.includes('apply') &&
              files.length > 0 && (
                <Apply owner={subagent} project={project} tree={shown?.tree} unsent={comments.written.length} />
              )
            )}
          </>
        }
      >
        <Section title="Checks">
          {!turn && checks?.outdated && <Notice>Files have changed since these ran.</Notice>}
          {runs?.length ? <Checks runs={runs} /> : <p className="muted">None was run.</p>}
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

function whyNoDiff({ work, subagent: { worktree, actions, host } }: Conversation): string {
  if (!worktree) return 'It works in your checkout, so git diff shows its changes';
  if (work === 'discarded') return 'Its work was dropped';
  return actions.includes('diff') ? 'No file has changed' : `Its worktree is on ${host}, so review it from there`;
}

const WHEN_FULL = { confirm: 'Send anyway', fresh: 'Go on from a summary' };

function SendToSubagent({
  conversation,
  files,
  comments,
}: {
  conversation: Conversation;
  files: DiffFile[];
  comments: Comments;
}) {
  const { subagent, checks } = conversation;
  const { id, alias } = subagent;
  const [whenFull, setWhenFull] = useState<keyof typeof WHEN_FULL>();
  async function send(message: string) {
    // What it changes now has to pass the same checks.
    const request = {
      subagent_id: id,
      message,
      checks: checks?.commands,
      rounds: checks?.rounds,
      wait: false,
      ...(whenFull && { [whenFull]: true }),
    };
    await once(id, request, (idempotency_key) => squad.call('send', { ...request, idempotency_key })).catch((error) => {
      if (!isFull(error)) throw error;
      setWhenFull('fresh');
      throw { message: error.message, hint: 'Choose above how it goes on, and send again.' };
    });
    setWhenFull(undefined);
    tell(`Sent to ${alias}.`);
  }
  return (
    <SendBack subject={id} to={alias} files={files} comments={comments} send={send}>
      {whenFull && <Segments label="Its context is full" value={whenFull} onChange={setWhenFull} options={WHEN_FULL} />}
    </SendBack>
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
