/** What every screen is made of. */

import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useEffect, useId } from 'react';
import { Link } from 'wouter';
import { isGone } from '../data/queries.ts';
import { Signal } from '../data/signal.ts';
import { Button } from './action.tsx';
import { lastPart } from './format.ts';
import type { IconName } from './icon.tsx';
import { Icon } from './icon.tsx';
import { Problem, Words } from './notice.tsx';
import { StatusSign } from './status.tsx';

/** The present screen's name, for the tab's title. */
export const pageTitle = new Signal('');

interface PageProps {
  title: string;
  /** The views above this one, each as its name and its address. */
  trail?: [string, string][];
  status?: ReactNode;
  facts?: ReactNode[];
  actions?: ReactNode;
  /** `fill`: the content scrolls by itself, below a head that stays. */
  layout?: 'column' | 'wide' | 'fill';
  children: ReactNode;
}

export function Page({ title, trail = [], status, facts = [], actions, layout = 'column', children }: PageProps) {
  useEffect(() => pageTitle.set(title), [title]);
  return (
    <div className={`page ${layout}`}>
      <header className="page-head">
        <div className="page-name">
          <div className="page-title">
            {trail.map(([name, path]) => (
              <Link key={path} href={path} className="crumb">
                {name}
              </Link>
            ))}
            <h1>{title}</h1>
            {status}
          </div>
          {facts.some(Boolean) && <Facts items={facts} />}
        </div>
        {actions && <div className="actions">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

/** A line of small facts. Empty ones are left out. */
export function Facts({ items }: { items: ReactNode[] }) {
  // biome-ignore lint/suspicious/noArrayIndexKey: each fact has a fixed place
  return <div className="facts">{items.map((item, at) => (item ? <span key={at}>{item}</span> : null))}</div>;
}

export function Project({ path }: { path: string }) {
  return (
    <span className="project" title={path}>
      {lastPart(path)}
    </span>
  );
}

export function Section(props: { title: string; count?: number; aside?: ReactNode; children: ReactNode }) {
  const id = useId();
  return (
    <section className="section" aria-labelledby={id}>
      <div className="section-head">
        <h2 id={id}>{props.title}</h2>
        {props.count !== undefined && <span className="count">{props.count.toLocaleString('en')}</span>}
        {props.aside && <div className="section-aside">{props.aside}</div>}
      </div>
      {props.children}
    </section>
  );
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <span className="empty-sign">
        <Icon name={icon} />
      </span>
      <p className="empty-title">{title}</p>
      {children}
    </div>
  );
}

export function Loading() {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <Icon name="arc" />
    </div>
  );
}

/** Stands in for a part of a screen while its result has not come, or could not be read. */
export function Unread({ query }: { query: UseQueryResult<unknown> }) {
  if (!query.error) return <Loading />;
  if (isGone(query.error))
    return (
      <Empty icon="question" title="Squad has no record of this">
        <p>It may have been removed, or pruned.</p>
      </Empty>
    );
  return (
    <div className="unread" role="alert">
      <Problem problem={query.error} action={<Button onClick={() => query.refetch()}>Try again</Button>} />
    </div>
  );
}

/** The same for a whole screen. */
export function UnreadPage({ title, query }: { title: string; query: UseQueryResult<unknown> }) {
  return (
    <Page title={title}>
      <Unread query={query} />
    </Page>
  );
}

/** A line of a list that leads to a view. */
export function Row(props: { href: string; state: string; name: string; text?: string; facts: ReactNode[] }) {
  return (
    <Link href={props.href} className="row">
      <StatusSign state={props.state} />
      <span className="row-name">{props.name}</span>
      <span className="row-text">
        <Words>{props.text ?? ''}</Words>
      </span>
      <Facts items={props.facts} />
    </Link>
  );
}
