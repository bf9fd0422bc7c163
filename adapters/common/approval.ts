/** The wording and option ids of requests that a CLI puts to its user. */
import type { Answer, Launch, Listener, Option, Question } from './adapter.ts';

export type Verdict = 'allow' | 'allow_always' | 'deny';

export interface PermissionRequest {
  /** The tool and its whole command or path. */
  action: string;
  /** What else helps to decide, such as the reason or a diff. */
  detail?: string;
  canAlwaysAllow: boolean;
  /** The files that it changes, if it is an edit and nothing else. */
  edits?: string[];
}

const ALLOW: Option = { id: 'allow', label: 'Allow once' };
const ALLOW_ALWAYS: Option = { id: 'allow_always', label: 'Allow, and stop asking about the like for now' };
const DENY: Option = { id: 'deny', label: 'Deny' };

/** Asks under a profile that asks. Any other profile denies, and says so. */
export async function decide(
  listener: Listener,
  profile: { name: string; asks: boolean; mayEdit?: Launch['mayEdit'] },
  { action, detail, canAlwaysAllow, edits = [] }: PermissionRequest,
): Promise<Verdict> {
  if (edits.length > 0 && edits.every((path) => profile.mayEdit?.(path))) return 'allow';
  if (!profile.asks) {
    listener.event({ type: 'notice', text: `Denied under ${profile.name}: ${action}` });
    return 'deny';
  }
  const options = canAlwaysAllow ? [ALLOW, ALLOW_ALWAYS, DENY] : [ALLOW, DENY];
  const question = detail ? `Allow ${action}\n\n${detail}` : `Allow ${action}`;
  const [answer] = await listener.ask([{ kind: 'permission', question, options }]);
  return (options.find(({ id }) => id === answer?.selected)?.id ?? 'deny') as Verdict;
}

/** What the model is told of a request that `decide` denied. */
export function denialUnder(profile: { name: string; asks: boolean }): string {
  return profile.asks ? 'The user denied this.' : `Denied: the profile ${profile.name} does not allow this.`;
}

/** A model's question. Its options have only labels, so those serve as ids. */
export function modelQuestion(question: string, options?: { label: string; description?: string }[] | null): Question {
  return {
    kind: 'question',
    question,
    options: (options ?? []).map(({ label, description }) => ({ id: label, label, tradeoff: description })),
  };
}

export function wordsOf(answer: Answer | undefined): string[] {
  return [answer?.selected, answer?.text].filter((words): words is string => Boolean(words));
}
