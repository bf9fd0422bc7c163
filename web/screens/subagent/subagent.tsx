/** A subagent's conversation, live. */

import type { ReactNode } from 'react';
import { useEffect, useRef, useState } from 'react';
import { Link } from 'wouter';
import { paths } from '../../data/paths.ts';
import { ALL_TURNS, useOperation } from '../../data/queries.ts';
import { useSeen } from '../../data/seen.ts';
import type { Subagent } from '../../data/types.ts';
import { Button } from '../../ui/action.tsx';
import { compact, counted, spent } from '../../ui/format.ts';
import { Icon } from '../../ui/icon.tsx';
import { Empty, Page, Project, UnreadPage } from '../../ui/page.tsx';
import { useParameter } from '../../ui/parameter.ts';
import { Status } from '../../ui/status.tsx';
import { Composer } from './composer.tsx';
import { TurnView } from './turn.tsx';

const TURNS = 20;
/** Within this many pixels of the end, the view follows what is printed. */
const NEAR_END = 80;

export function SubagentScreen({ id }: { id: string }) {
  const [wanted] = useParameter<string>('turn', '');
  const [limit, setLimit] = useState(TURNS);
  const query = useOperation('subagents.turns', { subagent_id: id, limit }, { keep: true });
  const { data, isPlaceholderData } = query;
  const lacksWanted = wanted !== '' && data?.has_earlier && !data.turns.some(({ job_id }) => job_id === wanted);
  useEffect(() => {
    if (lacksWanted && !isPlaceholderData) setLimit((earlier) => Math.min(earlier * 2, ALL_TURNS));
  }, [lacksWanted, isPlaceholderData]);
  useSeen(data?.turns ?? []);
  if (!data) return <UnreadPage title="Subagent" query={query} />;

  const { subagent, project, turns, task, attempts, work, has_earlier } = data;
  const { alias, cli_type, model, profile, usage, context, status } = subagent;
  const present =
    turns.find(({ job_id, joined }) => job_id === subagent.job_id && !joined) ??
    turns.findLast(({ joined }) => !joined);
  const isAtWork = turns.some(({ finished_at }) => !finished_at);
  return (
    <Page
      title={alias}
      status={<Status state={status === 'closed' || status === 'attached' ? status : (present?.state ?? 'todo')} />}
      facts={[
        <Project key="project" path={project} />,
        cli_type,
        model,
        profile,
        spent(usage),
        context && <Gauge key="context" context={context} />,
      ]}
      actions={
        <>
          {attempts > 1 && (
            <Link href={paths.compare(id)} className="button usual">
              Compare
            </Link>
          )}
          {(task || (work !== 'none' && work !== 'discarded')) && (
            <Link
              href={task ? paths.task(task.plan_id, task.task) : paths.review(id)}
              className={`button ${work === 'waiting' ? 'primary' : 'usual'}`}
            >
              {task ? 'Its task' : 'Review'}
            </Link>
          )}
        </>
      }
      layout="fill"
    >
      <Following to={wanted === turns.at(-1)?.job_id ? '' : wanted}>
        {has_earlier && <Button onClick={() => setLimit(limit + TURNS)}>Show earlier turns</Button>}
        {turns.length === 0 && <Empty icon="question" title="It has had no turn yet" />}
        {turns.map(
          (turn) =>
            !turns.some(({ job_id }) => job_id === turn.joined) && (
              <TurnView key={turn.job_id} turn={turn} steers={turns.filter(({ joined }) => joined === turn.job_id)} />
            ),
        )}
      </Following>
      <Composer subagent={subagent} isAtWork={isAtWork} />
    </Page>
  );
}

function Gauge({ context: { tokens, window, level, compactions } }: { context: NonNullable<Subagent['context']> }) {
  if (tokens === null) return null;
  const words = window ? `${Math.round((100 * tokens) / window)}% of ${compact(window)}` : `${compact(tokens)} tokens`;
  return (
    <span
      className="progress"
      title={`${tokens.toLocaleString('en')} tokens, after ${counted(compactions, 'compaction')}`}
    >
      Context
      {window && (
        <span className="progress-bar" aria-hidden="true">
          <span
            className={{ ok: 'busy', warn: 'warn', block: 'bad' }[level]}
            style={{ width: `${(100 * tokens) / window}%` }}
          />
        </span>
      )}
      {words}
    </span>
  );
}

/** Keeps the end in view, or the element with the id `to`, until the person scrolls away. */
function Following({ to, children }: { to: string; children: ReactNode }) {
  const [frame, content] = [useRef<HTMLElement>(null), useRef<HTMLDivElement>(null)];
  const goal = useRef<string | undefined>(to);
  const lastTop = useRef(0);
  const [isAway, setAway] = useState(to !== '');
  useEffect(() => {
    const keep = new ResizeObserver(() => {
      if (goal.current) document.getElementById(goal.current)?.scrollIntoView();
      else if (goal.current === '') frame.current?.scrollTo({ top: frame.current.scrollHeight });
    });
    for (const element of [frame.current, content.current]) keep.observe(element as Element);
    return () => keep.disconnect();
  }, [frame, content]);

  function onScroll() {
    const { scrollTop, scrollHeight, clientHeight } = frame.current as HTMLElement;
    const isAtEnd = scrollHeight - scrollTop - clientHeight < NEAR_END;
    if (!goal.current && isAtEnd) goal.current = '';
    else if (!goal.current && scrollTop < lastTop.current) goal.current = undefined;
    lastTop.current = scrollTop;
    setAway(!isAtEnd && goal.current !== '');
  }
  const letGo = () => {
    if (goal.current) goal.current = undefined;
  };
  return (
    <div className="conversation">
      <section
        ref={frame}
        tabIndex={0}
        aria-label="Conversation"
        onScroll={onScroll}
        onWheel={letGo}
        onPointerDown={letGo}
        onKeyDown={letGo}
      >
        <div ref={content} className="turns">
          {children}
        </div>
      </section>
      {isAway && (
        <button
          type="button"
          className="button usual to-end"
          onClick={() => {
            goal.current = '';
            frame.current?.scrollTo({ top: frame.current.scrollHeight });
            setAway(false);
          }}
        >
          <Icon name="down" />
          Latest
        </button>
      )}
    </div>
  );
}
