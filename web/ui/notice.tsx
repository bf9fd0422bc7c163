/** A box that tells something: a refusal, a failure, or news. */

import type { ReactNode } from 'react';
import { Icon } from './icon.tsx';
import type { Tone } from './status.tsx';

export interface Trouble {
  message: string;
  hint?: string;
}

/** Squad's own sentences mark a command with backticks. */
export function Words({ children }: { children: string }) {
  // biome-ignore lint/suspicious/noArrayIndexKey: the pieces have only their order
  return children.split(/`([^`\n]+)`/).map((piece, at) => (at % 2 ? <code key={at}>{piece}</code> : piece));
}

export function Notice({ tone = 'warn', children, action }: { tone?: Tone; children: ReactNode; action?: ReactNode }) {
  return (
    <div className={`notice ${tone}`}>
      <Icon name={tone === 'good' ? 'check' : tone === 'busy' || tone === 'quiet' ? 'question' : 'alert'} />
      <div className="notice-text">{typeof children === 'string' ? <Words>{children}</Words> : children}</div>
      {action}
    </div>
  );
}

export function Problem({ problem, action }: { problem: Trouble; action?: ReactNode }) {
  return (
    <Notice tone="bad" action={action}>
      <strong>
        <Words>{problem.message}</Words>
      </strong>
      <p>
        <Words>{problem.hint ?? ''}</Words>
      </p>
    </Notice>
  );
}

/** Why what the person just tried did not happen. */
export function Refused({ problem }: { problem?: Trouble }) {
  return (
    problem && (
      <div role="alert">
        <Problem problem={problem} />
      </div>
    )
  );
}
