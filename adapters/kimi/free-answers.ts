/** Kimi drops an answer that is none of its options. So the turn is stopped, and goes on with that answer as a message. */
import { randomUUID } from 'node:crypto';
import type { Conversation, Listener } from '../common/adapter.ts';
import { wordsOf } from '../common/approval.ts';

export async function withFreeAnswers(
  listener: Listener,
  open: (listener: Listener) => Promise<Conversation>,
): Promise<Conversation> {
  let message: string | undefined;
  let isInterrupted = false;

  const inner = await open({
    event: (event) => listener.event(event),
    async ask(questions) {
      const answers = await listener.ask(questions);
      const isFree = questions.some(({ kind }, index) => kind === 'question' && answers[index]?.text);
      if (isFree && !isInterrupted) {
        const pairs = questions.map(
          ({ question }, index) => `${question}\nAnswer: ${wordsOf(answers[index]).join('. ')}`,
        );
        message = `Your question was answered. Carry on from there.\n\n${pairs.join('\n\n')}`;
        await inner.interrupt();
      }
      return answers;
    },
  });

  return {
    nativeId: inner.nativeId,
    exited: inner.exited,
    hasSaved: (prompt) => inner.hasSaved(prompt),
    whyNoImages: async () => inner.whyNoImages?.(),
    close: () => inner.close(),
    async turn(prompt) {
      isInterrupted = false;
      message = undefined;
      let result = await inner.turn(prompt);
      while (message !== undefined && !isInterrupted) {
        const text = message;
        message = undefined;
        result = await inner.turn({ id: randomUUID(), text });
      }
      return result;
    },
    interrupt() {
      isInterrupted = true;
      return inner.interrupt();
    },
  };
}
