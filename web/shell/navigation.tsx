/** A column beside the page, or on a phone a bar below it. */

import { useRef } from 'react';
import { Link, useLocation } from 'wouter';
import { link } from '../data/live.ts';
import { useSignal } from '../data/signal.ts';
import type { IconName } from '../ui/icon.tsx';
import { Icon } from '../ui/icon.tsx';
import { useIsWide } from '../ui/media.ts';

const PLACES: { path: string; name: string; icon: IconName; covers?: RegExp; isRare?: true }[] = [
  { path: '/', name: 'Inbox', icon: 'inbox', covers: /^\/$/ },
  { path: '/jobs', name: 'Jobs', icon: 'list', covers: /^\/(jobs|subagents|runs)/ },
  { path: '/plans', name: 'Plans', icon: 'plan' },
  { path: '/start', name: 'Start', icon: 'plus' },
  { path: '/schedules', name: 'Schedules', icon: 'clock', isRare: true },
  { path: '/usage', name: 'Usage', icon: 'chart', isRare: true },
];

const LINK_WORDS = { connecting: 'Connecting', live: 'Live', lost: 'Offline', 'signed-out': 'Signed out' };

export function Navigation({ needs, theme, nextTheme }: { needs: number; theme: string; nextTheme(): void }) {
  const [here] = useLocation();
  const isWide = useIsWide();
  const state = useSignal(link);
  const more = useRef<HTMLDivElement>(null);
  const place = ({ path, name, icon, covers }: (typeof PLACES)[number]) => (
    <Link
      key={path}
      href={path}
      className="place"
      title={name}
      aria-current={(covers?.test(here) ?? here.startsWith(path)) ? 'page' : undefined}
      onClick={() => isWide || more.current?.hidePopover()}
    >
      <Icon name={icon} />
      <span>{name}</span>
      {path === '/' && needs > 0 && <span className="badge">{needs}</span>}
    </Link>
  );
  const tools = (
    <>
      <a className="place" href="/queues" title="Bull Board" target="_blank" rel="noreferrer">
        <Icon name="out" />
        <span>Bull Board</span>
      </a>
      {place({ path: '/browsers', name: 'Browsers', icon: 'device' })}
      <button type="button" className="place" title={`Theme: ${theme}`} onClick={nextTheme}>
        <Icon name="theme" />
        <span>Theme: {theme}</span>
      </button>
    </>
  );
  if (!isWide)
    return (
      <nav className="navigation" aria-label="Main">
        {PLACES.filter(({ isRare }) => !isRare).map(place)}
        <button type="button" className="place" popoverTarget="more">
          <Icon name="more" />
          <span>More</span>
        </button>
        <div ref={more} id="more" popover="auto" className="more">
          {PLACES.filter(({ isRare }) => isRare).map(place)}
          {tools}
        </div>
      </nav>
    );
  return (
    <nav className="navigation" aria-label="Main">
      <div className="brand">
        <Logo />
        Squad
        <span className={`link-state ${state}`}>{LINK_WORDS[state]}</span>
      </div>
      {PLACES.map(place)}
      <div className="tools">{tools}</div>
    </nav>
  );
}

export function Logo() {
  return <img alt="" className="logo" src={document.querySelector<HTMLLinkElement>('link[rel=icon]')?.href} />;
}
