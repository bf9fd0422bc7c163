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

export class Boundary extends Component<{ children: ReactNode }, State> {
  override state: State = {};
  private stopWatching?: () => void;

  static getDerivedStateFromError = (error: Error): State => ({ error });

  /** A screen's code loads on first need. A browser never asks again for what failed, short of a reload. */
  override componentDidCatch(): void {
    this.stopWatching ??= link.subscribe(() => link.value === 'live' && location.reload());
  }

  override componentWillUnmount(): void {
    this.stopWatching?.();
  }

  override render() {
    if (!this.state.error) return this.props.children;
    const problem = {
      message: 'This view could not be loaded.',
      hint: 'Squad may be away, or was upgraded. What you typed is kept.',
    };
    return (
      <Page title="Not loaded">
        <Problem problem={problem} action={<Button onClick={() => location.reload()}>Reload</Button>} />
      </Page>
    );
  }
}
