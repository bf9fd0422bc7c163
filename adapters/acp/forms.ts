/** A form elicitation as questions, one for each field. */
import type {
  CreateElicitationRequest,
  CreateElicitationResponse,
  ElicitationContentValue,
  ElicitationSchema,
  EnumOption,
} from '@agentclientprotocol/sdk';
import type { Answer, Listener, Option, Question } from '../common/adapter.ts';
import { wordsOf } from '../common/approval.ts';

interface Choices {
  enum?: string[] | null;
  oneOf?: EnumOption[] | null;
  anyOf?: EnumOption[] | null;
}

interface Field extends Choices {
  type: string;
  title?: string | null;
  description?: string | null;
  items?: Choices;
}

const YES_NO: Option[] = [
  { id: 'yes', label: 'Yes' },
  { id: 'no', label: 'No' },
];

export async function answerForm(
  request: CreateElicitationRequest,
  listener: Listener,
): Promise<CreateElicitationResponse> {
  if (request.mode !== 'form') return { action: 'decline' };
  const { properties = {} } = request.requestedSchema as ElicitationSchema;
  const fields = Object.entries(properties as Record<string, Field>);
  if (fields.length === 0) {
    const [answer] = await listener.ask([{ kind: 'question', question: request.message, options: YES_NO }]);
    return isYes(answer) ? { action: 'accept', content: {} } : { action: 'decline' };
  }
  const questions = fields.map(([key, field]): Question => {
    const name = field.title ?? (fields.length > 1 && !field.description ? key : undefined);
    const lines = new Set([request.message, name, field.description].filter(Boolean));
    if (field.type === 'array') lines.add('To pick several, answer in text with commas between them.');
    return { kind: 'question', question: [...lines].join('\n'), options: optionsOf(field) };
  });
  const answers = await listener.ask(questions);
  const content = Object.fromEntries(fields.map(([key, field], index) => [key, valueFor(field, answers[index])]));
  return { action: 'accept', content };
}

function optionsOf(field: Field): Option[] {
  if (field.type === 'boolean') return YES_NO;
  const { oneOf, anyOf, enum: names } = field.items ?? field;
  const titled = (oneOf ?? anyOf)?.map((one) => ({
    id: one.const,
    label: one.title,
    tradeoff: one.description ?? undefined,
  }));
  return titled ?? names?.map((name) => ({ id: name, label: name })) ?? [];
}

function isYes(answer: Answer | undefined): boolean {
  return /^(y|yes|true)$/i.test(wordsOf(answer)[0]?.trim() ?? '');
}

function valueFor(field: Field, answer: Answer | undefined): ElicitationContentValue {
  if (field.type === 'boolean') return isYes(answer);
  const [words = ''] = wordsOf(answer);
  const idOf = (text: string) => optionsOf(field).find(({ label }) => label === text)?.id ?? text;
  if (answer?.selected) return field.type === 'array' ? wordsOf(answer) : wordsOf(answer).join(': ');
  if (field.type === 'array') return words.split(',').map((part) => idOf(part.trim()));
  const isNumber = ['number', 'integer'].includes(field.type) && Number.isFinite(Number(words));
  return isNumber ? Number(words) : idOf(words);
}
