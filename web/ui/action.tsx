/** Buttons that change something in Squad. */

import { Dialog } from '@base-ui/react/dialog';
import type { ComponentProps, FormEvent, ReactNode } from 'react';
import { useRef, useState } from 'react';
import { refresh } from '../data/queries.ts';
import { useDraft } from '../data/stored.ts';
import { Field, TextArea } from './fields.tsx';
import { Icon } from './icon.tsx';
import type { Trouble } from './notice.tsx';
import { Refused } from './notice.tsx';
import { tell } from './toasts.tsx';

/** Runs one request at a time, keeps why the last was refused, and then has the screen read again. */
export function useAction() {
  const [isBusy, setBusy] = useState(false);
  const [problem, setProblem] = useState<Trouble>();
  const underWay = useRef(false);
  async function run(work: () => Promise<unknown>): Promise<Trouble | undefined> {
    if (underWay.current) return undefined;
    underWay.current = true;
    setBusy(true);
    setProblem(undefined);
    const refusal = await work().then(
      () => undefined,
      (error: Trouble) => error,
    );
    // A refusal often means that the screen is out of date, even in what is costly to read.
    void refresh({ all: refusal !== undefined });
    underWay.current = false;
    setBusy(false);
    setProblem(refusal);
    return refusal;
  }
  return { run, isBusy, problem, clear: () => setProblem(undefined) };
}

export type Look = 'primary' | 'danger' | 'plain' | 'usual';

/** While it is busy it keeps the focus, which a disabled button would lose. */
export function Button({
  look = 'usual',
  isBusy,
  children,
  ...props
}: ComponentProps<'button'> & { look?: Look; isBusy?: boolean }) {
  return (
    <button type="button" className={`button ${look}`} aria-disabled={isBusy} {...props}>
      {isBusy && <Icon name="arc" />}
      {children}
    </button>
  );
}

interface ActionProps {
  look?: Look;
  run(): Promise<unknown>;
  children: ReactNode;
}

/** Acts at once. */
export function Action({ look, run, children }: ActionProps) {
  const action = useAction();
  async function act() {
    const refusal = await action.run(run);
    if (refusal) tell(refusal.message, refusal.hint ? [refusal.hint] : [], 'bad');
  }
  return (
    <Button look={look} isBusy={action.isBusy} onClick={act}>
      {children}
    </Button>
  );
}

interface AskFirstProps {
  /** The words of the button that opens it. */
  label: ReactNode;
  look?: Look;
  title: string;
  /** The words of the button that goes ahead. */
  verb: string;
  isDestructive?: boolean;
  /** Asks for a text too, which is kept under `draft` until it has been sent. */
  note?: { label: string; draft: string; required?: boolean };
  run(note: string): Promise<unknown>;
  onOpen?(): void;
  /** While it is false, the person cannot go ahead. */
  isReady?: boolean;
  children?: ReactNode;
}

/** Says what it is about to do, and waits for a yes. A refusal is shown in its place, with all that was typed. */
export function AskFirst({
  label,
  look,
  title,
  verb,
  isDestructive,
  note,
  run,
  onOpen,
  isReady = true,
  children,
}: AskFirstProps) {
  const [isOpen, setOpen] = useState(false);
  const draft = useDraft(note?.draft ?? '');
  const action = useAction();
  const [cancel, popup] = [useRef<HTMLButtonElement>(null), useRef<HTMLDivElement>(null)];
  const submit = (event: FormEvent) => {
    event.preventDefault();
    // React would pass it on to a form around the button.
    event.stopPropagation();
    if (!isReady) return;
    void action.run(async () => {
      await run(draft.text.trim());
      draft.sent();
      setOpen(false);
    });
  };
  return (
    <Dialog.Root
      open={isOpen}
      onOpenChange={(open) => {
        if (open) onOpen?.();
        setOpen(open);
        action.clear();
      }}
    >
      <Dialog.Trigger className={`button ${look ?? 'usual'}`}>{label}</Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Backdrop className="backdrop" />
        <Dialog.Popup
          ref={popup}
          className="dialog"
          initialFocus={() => popup.current?.querySelector('textarea') ?? cancel.current}
        >
          <form onSubmit={submit}>
            <Dialog.Title>{title}</Dialog.Title>
            {children}
            {note && (
              <Field label={note.label}>
                <TextArea value={draft.text} onText={draft.set} required={note.required} />
              </Field>
            )}
            <Refused problem={action.problem} />
            <div className="actions end">
              <Dialog.Close ref={cancel} className="button usual">
                Not now
              </Dialog.Close>
              <Button
                type="submit"
                look={isDestructive ? 'danger' : 'primary'}
                isBusy={action.isBusy}
                disabled={!isReady}
              >
                {verb}
              </Button>
            </div>
          </form>
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
