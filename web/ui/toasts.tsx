/** Says what came of an action. Good news goes by itself, and anything that must be read stays until it is closed. */

import { Signal, useSignal } from '../data/signal.ts';
import { randomId } from '../data/stored.ts';
import { Icon } from './icon.tsx';
import { Notice, Words } from './notice.tsx';
import type { Tone } from './status.tsx';

const SHOWN_MS = 5000;

interface Toast {
  id: string;
  tone: Tone;
  text: string;
  details: string[];
}

const toasts = new Signal<Toast[]>([]);
const close = (id: string) => toasts.set(toasts.value.filter((toast) => toast.id !== id));

export function tell(text: string, details: string[] = [], tone: Tone = 'good'): void {
  const id = randomId();
  const lasting = toasts.value.filter((toast) => toast.text !== text && toast.tone !== 'bad');
  toasts.set([...lasting.slice(-2), { id, tone, text, details }]);
  if (tone === 'good' && details.length === 0) setTimeout(close, SHOWN_MS, id);
}

export function Toasts() {
  return (
    <section className="toasts" aria-label="Messages" aria-live="polite">
      {useSignal(toasts).map(({ id, tone, text, details }) => (
        <div key={id} className="toast" role={tone === 'bad' ? 'alert' : 'status'}>
          <Notice
            tone={tone}
            action={
              <button type="button" className="button plain square" aria-label="Close" onClick={() => close(id)}>
                <Icon name="cross" />
              </button>
            }
          >
            <strong>
              <Words>{text}</Words>
            </strong>
            {details.map((detail) => (
              <p key={detail}>
                <Words>{detail}</Words>
              </p>
            ))}
          </Notice>
        </div>
      ))}
    </section>
  );
}
