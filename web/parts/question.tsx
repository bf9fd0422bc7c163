/** A choice, with the means to answer it. */

import { squad } from '../data/squad.ts';
import { useDraft } from '../data/stored.ts';
import type { Choice } from '../data/types.ts';
import { Button, useAction } from '../ui/action.tsx';
import { TextArea } from '../ui/fields.tsx';
import { revealed } from '../ui/format.ts';
import { Refused, Words } from '../ui/notice.tsx';
import { tell } from '../ui/toasts.tsx';

export function Question({ choice }: { choice: Choice }) {
  const { choice_id, kind, question, options, recommendation } = choice;
  const draft = useDraft(`answer:${choice_id}`);
  const action = useAction();
  const takesText = kind === 'question' || kind === 'terminal';
  // Not every asker can take both an option and words, so an answer is one or the other.
  const words = draft.text.trim();
  const answer = (selected?: string) =>
    action.run(async () => {
      await squad.call('choices.resolve', { choice_id, selected, text: words || undefined });
      draft.sent();
      tell('Answered.');
    });
  // The second click of a double one is passed over below, since it may land on the next question.
  const isBrief = options.every(({ label, tradeoff }) => !tradeoff && label.length < 60);
  return (
    <div className="question">
      <div className={`question-text ${kind}`} tabIndex={0}>
        {kind === 'question' ? <Words>{question}</Words> : revealed(question)}
      </div>
      <div className={isBrief ? 'actions' : 'options'}>
        {options.map(({ id, label, tradeoff }) => {
          const isAdvised = recommendation?.option_id === id;
          const look = isBrief ? `button ${isAdvised ? 'primary' : 'usual'}` : 'option';
          return (
            <button
              key={id}
              type="button"
              className={look}
              aria-disabled={action.isBusy}
              disabled={words !== ''}
              onClick={({ detail }) => detail <= 1 && answer(id)}
            >
              <span className="option-label">
                {label}
                {isAdvised && <span className={isBrief ? 'unseen' : 'tag'}> Recommended</span>}
              </span>
              {tradeoff && <span className="option-tradeoff">{tradeoff}</span>}
            </button>
          );
        })}
      </div>
      {recommendation?.reason && <p className="muted small">{recommendation.reason}</p>}
      {takesText && (
        <form
          className="inline-form"
          onSubmit={(event) => {
            event.preventDefault();
            if (words) void answer();
          }}
        >
          <TextArea
            rows={1}
            aria-label="Your answer"
            placeholder={options.length > 0 ? 'Or answer in your own words' : 'Your answer'}
            value={draft.text}
            onText={draft.set}
          />
          <Button type="submit" isBusy={action.isBusy} disabled={!words}>
            Answer
          </Button>
        </form>
      )}
      {words && options.length > 0 && (
        <p className="muted small">Your words are the whole answer. Clear them to pick an option.</p>
      )}
      <Refused problem={action.problem} />
    </div>
  );
}
