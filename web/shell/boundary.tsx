/** Keeps a screen that cannot be shown from taking the whole page along. */

import type { ReactNode } from 'react';
import { Component } from 'react';
import { link } from '../data/live.ts';
import { Button } from '../ui/action.tsx';
import { Problem } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';

interface State {
  error?: Error;
}

const isFailedImport = (error: Error) => error instanceof TypeError && /\bmodule\b/.test(error.message);

export class Boundary extends Component<{ children: ReactNode }, State> {
  override state: State = {};
  private stopWatching?: () => void;

  static getDerivedStateFromError = (error: Error): State => ({ error });

  /** A screen's code loads on first need. A browser never asks again for what failed, short of a reload. */
  override componentDidCatch(error: Error): void {
    if (!isFailedImport(error)) return;
    this.stopWatching ??= link.subscribe(() => link.value === 'live' && location.reload());
  }

  override componentWillUnmount(): void {
    this.stopWatching?.();
  }

  override render() {
    const { error } = this.state;
    if (!error) return this.props.children;
    const cause = isFailedImport(error)
      ? 'Squad may be away, or was upgraded.'
      : `The page has met a fault: ${error.message}.`;
    const problem = { message: 'This view could not be shown.', hint: `${cause} What you typed is kept.` };
    return (
      <Page title="Not loaded">
        <Problem problem={problem} action={<Button onClick={() => location.reload()}>Reload</Button>} />
      </Page>
    );
  }
}
