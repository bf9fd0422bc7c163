/** The messages of the commits that Squad makes. */
import { head } from '../../adapters/text/text.ts';

const SUBJECT_CHARS = 72;
const TRAILER = /^Squad-Accepted: \w+ \S+\/task\/(\S+)-\w{6}$/m;

/** Marks a task's commit on its plan's result branch. */
export function acceptedTrailer(commit: string, branch: string): string {
  return `Squad-Accepted: ${commit} ${branch}`;
}

/** Gives the id of the task that a commit message belongs to, or undefined for a commit of the user's own. */
export function taskOfCommit(message: string): string | undefined {
  return TRAILER.exec(message)?.[1];
}

/** Rewrites a task's commit message for the user's history, without Squad's trailer and with its given subject. */
export function forHistory(message: string, subjects: Record<string, string>): string {
  const task = taskOfCommit(message);
  if (task === undefined) return message;
  const [subject, ...body] = message.replace(TRAILER, '').trim().split('\n');
  return [Object.hasOwn(subjects, task) ? subjects[task] : subject, ...body].join('\n');
}

/** The first sentence of a request, as the subject of a commit. */
export function subjectFrom(request: string): string {
  const line = request.split('\n').find((text) => /[\p{L}\p{N}]/u.test(text)) ?? '';
  const plain = line
    .replace(/\p{Cc}/gu, ' ')
    .replace(/^[\s#>*-]+|^\s*(please|(can|could|would) you( please)?),?\s+/gi, '')
    .replace(/\s+/g, ' ');
  const sentence = (plain.split(/(?<!\b(?:e\.g|i\.e|etc|vs))[.!?:](?:\s+(?=\p{Lu})|\s*$)/u)[0] ?? '').trim();
  const fitting =
    sentence.length > SUBJECT_CHARS ? `${head(sentence, SUBJECT_CHARS - 1).replace(/[\s,;]+\S*$/, '')}…` : sentence;
  // A first word such as `parseArgs` or `src/cart.js` keeps its spelling.
  return fitting.replace(/^\p{Ll}(?=\p{Ll}*\s)/u, (letter) => letter.toUpperCase()) || 'Apply the work of a subagent';
}

/** Gives the message for work that becomes one commit. `own` are the messages of the subagent's own commits. */
export function messageFor(request: string, own: string[]): string {
  const [first, ...later] = own.map((message) => message.trim());
  if (!first) return subjectFrom(request);
  return [first, later.map((message) => `- ${message.split('\n')[0]}`).join('\n')].filter(Boolean).join('\n\n');
}
