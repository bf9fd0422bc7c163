import type { ScriptedAction } from './directives.ts';
import { request } from './rpc.ts';

function questionOf({ argument }: ScriptedAction) {
  const [question = '', ...labels] = argument.split('|').map((part) => part.trim());
  return { question, labels };
}

export function choiceBlock(step: ScriptedAction): string | undefined {
  const { question, labels } = questionOf(step);
  const text = answerInHandover(step, question);
  if (text !== undefined) return void step.session.journal.record({ event: 'answer', question, text });
  const choice = { question, options: labels.map((label) => ({ id: label, label })) };
  return `%%AGENT_SQUAD_CHOICE%%\n${JSON.stringify(choice)}\n%%END_AGENT_SQUAD_CHOICE%%`;
}

export async function ask(step: ScriptedAction): Promise<undefined> {
  const { question, labels } = questionOf(step);
  const text =
    answerInHandover(step, question) ??
    answerInMessage(step, question, labels) ??
    (await askClient(step, question, labels));
  step.signal.throwIfAborted();
  step.session.journal.record({ event: 'answer', question, text });
}

/** A question that was answered in an earlier conversation is not put again. */
function answerInHandover({ script: { handover = '' } }: ScriptedAction, question: string): string | undefined {
  const lead = `Question: ${question}\nAnswer: `;
  const start = handover.lastIndexOf(lead);
  return start < 0 ? undefined : handover.slice(start + lead.length).split('\n', 1)[0];
}

/** When the process that asked has died, the answer comes as a message that quotes the question. */
function answerInMessage({ message, reached }: ScriptedAction, question: string, labels: string[]): string | undefined {
  const start = message.indexOf(question);
  if (reached === 0 || start < 0 || !message.startsWith('[squad]')) return undefined;
  const rest = message.slice(start + question.length).trim();
  const words = ` ${rest.replace(/[^\p{L}\p{N}]+/gu, ' ')} `;
  const named = labels.filter((label) => words.includes(` ${label.replace(/[^\p{L}\p{N}]+/gu, ' ').trim()} `));
  return named.length === 1 ? named[0] : rest;
}

async function askClient({ session }: ScriptedAction, question: string, labels: string[]): Promise<string> {
  session.journal.record({ event: 'reached' });
  const response = await request<{ content?: { answer?: string } }>('elicitation/create', {
    sessionId: session.journal.id,
    mode: 'form',
    message: question,
    requestedSchema: {
      type: 'object',
      properties: { answer: { type: 'string', enum: labels.length > 0 ? labels : undefined } },
    },
  });
  return response?.content?.answer ?? '(none)';
}
