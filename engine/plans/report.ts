/** Reads a report, a subagent's account of its task. It informs the coordinator and later tasks; evidence decides. */
import { preview } from '../../adapters/text/text.ts';
import { isMap } from '../base/index.ts';
import type { Report } from '../model/index.ts';
import { jsonValuesIn } from '../turns/index.ts';

const SUMMARY_CHARS = 6000;
const ITEM_CHARS = 500;
const ITEMS = 30;

/** Asks for the report. The template is not valid JSON, so a model that only quotes it has reported nothing. */
export const REPORT_FORMAT = `End your reply with one JSON object:
{"outcome": <"done", "partial" or "blocked">, "summary": <what you did and found>, "changes": <list>, "checks": <list of what you ran, and its result>, "assumptions": <list>, "next_action": <what should happen next, or null>}`;

const text = (value: unknown) => (typeof value === 'string' ? value : value == null ? '' : JSON.stringify(value));
const items = (value: unknown) =>
  [value]
    .flat()
    .map(text)
    .filter(Boolean)
    .slice(0, ITEMS)
    .map((item) => preview(item, ITEM_CHARS));

/** Reads an outcome, allowing synonyms of "done". An unknown word means `partial`, which waits for the coordinator. */
function outcomeOf(written: string): Report['outcome'] {
  if (/^\W*(done|completed?|finished|success(ful)?|succeeded)\W*$/i.test(written)) return 'done';
  return /^\W*blocked\b/i.test(written) ? 'blocked' : 'partial';
}

export function readReport(reply: string, job_id: string): Report {
  const given = jsonValuesIn(reply)
    .filter(isMap)
    .find((value) => typeof value.outcome === 'string');
  return {
    outcome: given ? outcomeOf(text(given.outcome)) : 'unstated',
    summary: preview(text(given?.summary) || reply.trim(), SUMMARY_CHARS),
    changes: items(given?.changes),
    checks: items(given?.checks),
    assumptions: items(given?.assumptions),
    next_action: preview(text(given?.next_action), ITEM_CHARS) || null,
    job_id,
  };
}

const ASKS_IN_OTHER_WORDS =
  /\b(let me know (which|what|whether|how|where)|please (confirm|clarify|advise|choose|specify|decide|tell me))\b/i;
const LIST_ITEM = /^\s*([-*•]|\(?\w{1,2}[.)])\s/;
const QUESTION_CHARS = 4000;

/** Returns the end of a reply if it asks a question instead of reporting. Its subagent has then stopped to wait. */
export function closingQuestion(reply: string): string | undefined {
  const text = reply.trim().slice(-QUESTION_CHARS);
  const lines = text.split('\n');
  // List items at the end are skipped, since the options may follow the question.
  const last = Math.max(
    0,
    lines.findLastIndex((line) => /^\S/.test(line) && !LIST_ITEM.test(line)),
  );
  const prose = lines
    .slice(last)
    .join('\n')
    .replace(/`[^`]*`/g, '');
  const asks = /[?؟][*_)]*(\s|$)|？/.test(prose) || ASKS_IN_OTHER_WORDS.test(prose);
  const ending = lines.slice(lines.lastIndexOf('', last) + 1).join('\n');
  return asks && readReport(reply, '').outcome === 'unstated' ? ending : undefined;
}
