/** Writes the body of a plan's draft pull request. A task's words never become markup, a mention or a reference. */
import type { Task } from '../model/index.ts';

const BODY_CHARS = 60_000;
/** Matches mentions, references and links. GitHub acts on these even after a backslash, though not in code. */
const ACTIVE = /((?:[\w./-]+)?[@#][\w./-]*\w|\bGH-\d+|\b(?:https?:\/\/|www\.)\S+)/i;

const inOneLine = (text: string) => text.replace(/\s+/g, ' ').trim();

function asCode(text: string): string {
  const fence = '`'.repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return text.includes('`') ? `${fence} ${inOneLine(text)} ${fence}` : `${fence}${inOneLine(text)}${fence}`;
}

export function asText(text: string): string {
  const escaped = (part: string) => part.replace(/[\\`*_{}[\]<>|~&$!#@:]/g, '\\$&');
  return inOneLine(text)
    .split(ACTIVE)
    .map((part, index) => (index % 2 === 1 ? asCode(part) : escaped(part)))
    .join('')
    .replace(/^(\d*)([-+=.)])/, '$1\\$2');
}

export function draftBody(name: string, tasks: Task[], subjects: Record<string, string>): string {
  const entries = tasks.map(({ spec, evidence, reviewed_by = '' }) => {
    const runs = [...(evidence?.checks ?? []), ...(evidence?.integration ?? [])].map(({ command }) => asCode(command));
    return [
      `### ${asText(Object.hasOwn(subjects, spec.id) ? (subjects[spec.id] ?? '') : spec.title)}`,
      ...spec.acceptance.map((line) => `- ${asText(line)}`),
      `\nChecks passed: ${[...new Set(runs)].join(', ') || 'none were set'}. Accepted by: ${asText(reviewed_by)}.`,
    ].join('\n');
  });
  // Only whole entries are kept, since a cut could end a span of code early.
  let room = BODY_CHARS;
  const fitting = entries.filter(({ length }) => {
    room -= length + 2;
    return room >= 0;
  });
  const more =
    entries.length > fitting.length ? [`${entries.length - fitting.length} more tasks are left out here.`] : [];
  return [
    `The accepted tasks of the plan ${asCode(name)}, written by coding agents through Squad.`,
    ...fitting,
    ...more,
  ].join('\n\n');
}
