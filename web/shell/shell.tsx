/** What is around every screen. */

import type { ReactNode } from 'react';
import { Suspense, useEffect, useRef } from 'react';
import { useLocation } from 'wouter';
import { needsOf, useInbox } from '../data/inbox.ts';
import { link } from '../data/live.ts';
import { useSignal } from '../data/signal.ts';
import { cameByExpiredLink, Refusal } from '../data/squad.ts';
import { isStorageFull } from '../data/stored.ts';
import { Icon } from '../ui/icon.tsx';
import { Notice } from '../ui/notice.tsx';
import { Loading, pageTitle } from '../ui/page.tsx';
import { Toasts } from '../ui/toasts.tsx';
import { Boundary } from './boundary.tsx';
import { Logo, Navigation } from './navigation.tsx';
import { useTheme } from './theme.ts';

export function Shell({ children }: { children: ReactNode }) {
  const state = useSignal(link);
  const [theme, nextTheme] = useTheme();
  const { data, error } = useInbox().query;
  const needs = data ? needsOf(data).length : 0;
  const isFull = useSignal(isStorageFull);
  const title = useSignal(pageTitle);
  const [here] = useLocation();
  const main = useRef<HTMLElement>(null);
  const first = useRef(here);

  useEffect(() => {
    document.title = `${needs > 0 ? `(${needs}) ` : ''}${title ? `${title} · ` : ''}Squad`;
  }, [needs, title]);
  // The keyboard and screen readers begin each new view at its top.
  useEffect(() => {
    if (here !== first.current) main.current?.focus();
    first.current = here;
  }, [here]);

  if (state === 'signed-out') return <SignIn />;
  const isStoreAway = state === 'live' && error instanceof Refusal && error.code === 'store_unavailable';
  return (
    <div className="shell">
      <a className="skip button primary" href="#main">
        Skip to the content
      </a>
      <Navigation needs={needs} theme={theme} nextTheme={nextTheme} />
      <div className="stage">
        <div role="status">
          {isFull && (
            <p className="banner">
              This browser's storage is full. What you type now lasts only until the page is closed.
            </p>
          )}
          {(state === 'lost' || isStoreAway) && (
            <p className="banner">
              <Icon name="arc" />
              {isStoreAway ? 'Redis does not answer.' : 'Disconnected from Squad.'} This may be out of date, and catches
              up by itself.
            </p>
          )}
        </div>
        <main key={here} id="main" ref={main} tabIndex={-1}>
          <Boundary>
            <Suspense fallback={<Loading />}>{children}</Suspense>
          </Boundary>
        </main>
      </div>
      <Toasts />
    </div>
  );
}

function SignIn() {
  return (
    <main className="sign-in">
      <Logo />
      <h1>Sign in to Squad</h1>
      {cameByExpiredLink && (
        <Notice>That link has expired, or was used before. Each works once, for five minutes.</Notice>
      )}
      <p className="muted">On the machine where Squad runs, this prints a link that signs a browser in:</p>
      <pre className="code">squad web</pre>
      <p className="muted">And this shows one as a QR code, for a phone:</p>
      <pre className="code">squad web --phone</pre>
    </main>
  );
}
