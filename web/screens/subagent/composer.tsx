/** Where a message to a subagent is written. */

import { useState } from 'react';
import { isFull, squad } from '../../data/squad.ts';
import { once, useDraft } from '../../data/stored.ts';
import type { Subagent } from '../../data/types.ts';
import { Output } from '../../parts/checks.tsx';
import { Button, useAction } from '../../ui/action.tsx';
import { Segments, TextArea } from '../../ui/fields.tsx';
import { Refused } from '../../ui/notice.tsx';

const MODES = { queue: 'After this turn', steer: 'Steer it now' };

export function Composer({ subagent: { id, alias, actions }, isAtWork }: { subagent: Subagent; isAtWork: boolean }) {
  const draft = useDraft(`message:${id}`);
  const [mode, setMode] = useState<keyof typeof MODES>('queue');
  const action = useAction();
  const send = (more: { confirm?: boolean; fresh?: boolean } = {}) =>
    action.run(async () => {
      const request = {
        subagent_id: id,
        message: draft.text,
        mode: more.fresh ? ('queue' as const) : mode,
        wait: false,
        ...more,
      };
      await once(`message:${id}`, request, (idempotency_key) => squad.call('send', { ...request, idempotency_key }));
      draft.sent();
      setMode('queue');
    });
  const wasFull = isFull(action.problem);
  if (!actions.includes('send'))
    return (
      <div className="composer">
        <p className="muted">It is closed, and takes no more messages.{draft.text && ' You had typed:'}</p>
        {draft.text && <Output>{draft.text}</Output>}
      </div>
    );
  return (
    <form
      className="composer"
      onSubmit={(event) => {
        event.preventDefault();
        if (draft.text.trim()) void send();
      }}
    >
      <Refused problem={wasFull ? { message: action.problem?.message ?? '' } : action.problem} />
      <div className="composer-box">
        <TextArea
          aria-label={`Message to ${alias}`}
          placeholder={`Message ${alias}`}
          value={draft.text}
          onText={draft.set}
          rows={1}
        />
        <div className="actions">
          {isAtWork && <Segments label="When it gets the message" value={mode} onChange={setMode} options={MODES} />}
          <span className="grow" />
          {wasFull && <Button onClick={() => send({ confirm: true })}>Send anyway</Button>}
          {wasFull && <Button onClick={() => send({ fresh: true })}>Go on from a summary</Button>}
          <Button type="submit" look="primary" isBusy={action.isBusy} disabled={!draft.text.trim()} title="Ctrl-Enter">
            {mode === 'steer' && isAtWork ? 'Steer' : 'Send'}
          </Button>
        </div>
      </div>
    </form>
  );
}
