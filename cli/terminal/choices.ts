import type { ChoiceView } from '../../client/engine.ts';
import { WISH_OF_KIND } from '../../engine/model/index.ts';

export function takesText({ kind }: ChoiceView): boolean {
  return kind === 'question' || kind === 'terminal';
}

/** The question and its options, which are numbered for a person who answers by number. */
export function choiceText(asker: string, { kind, question, options, recommendation }: ChoiceView, numbered = false) {
  const lines = options.map(({ id, label, tradeoff }, index) => {
    const name = numbered ? `${index + 1}. ${label}` : id === label ? id : `${id}: ${label}`;
    const isRecommended = recommendation?.option_id === id;
    const advice = isRecommended ? ` [recommended${recommendation.reason ? `: ${recommendation.reason}` : ''}]` : '';
    return `  ${name}${tradeoff ? ` (${tradeoff})` : ''}${advice}`;
  });
  return [`${asker} ${WISH_OF_KIND[kind]}: ${question}`, ...lines].join('\n');
}

/** It names no option: pasted into a shell, `yes|no` would answer yes. */
export function resolveCommand(choice: ChoiceView): string {
  const command = `squad choices resolve ${choice.choice_id}`;
  if (choice.options.length === 0) return `${command} --text ANSWER`;
  return `${command} OPTION${takesText(choice) ? ' (or --text ANSWER)' : ''}`;
}

/** Who asks, at the start of a sentence. */
export function askerOf({ alias, workflow }: { alias: string | null; workflow?: string }): string {
  return alias ?? (workflow ? `The workflow ${workflow}` : 'The main agent');
}
