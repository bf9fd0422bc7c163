/** Reads what a check printed. */
import { preview } from '../../adapters/text/text.ts';

const TELLS_OF_FAILURE =
  /\b[Ee]rror(\[\w+\]| [A-Z]+\d+)?:|\b(FAIL(ED|URE)?|ERROR|\w+(Error|Exception)|[Ff]ailed|Failure|Traceback|panic(ked)?|fatal)\b|^\s*(not ok\b|[✗✘✖×●] )/;
/** A test that passed may have "error" in its name, and a summary may count no failures. */
const TELLS_OF_SUCCESS = /^\s*(ok\b|PASS\b|--- PASS|[✓✔√] |# Subtest)|\b(PASSED|\.\.\. ok)\b|\b0 (failed|errors?)\b/;
const EXCERPT = { before: 2, after: 20, chars: 2500 };
/** A tool may print a whole bundle as one line. */
const LINE_CHARS = 500;

const linesOf = (output: string) => output.split(/\r?\n/).map((line) => line.slice(0, LINE_CHARS));
const isFailure = (line: string) => TELLS_OF_FAILURE.test(line) && !TELLS_OF_SUCCESS.test(line);

/** The first line that tells of a failure, with those around it. */
export function firstError(output: string): string | undefined {
  const lines = linesOf(output);
  const at = lines.findIndex(isFailure);
  if (at < 0) return undefined;
  return preview(
    lines
      .slice(Math.max(0, at - EXCERPT.before), at + EXCERPT.after)
      .join('\n')
      .trim(),
    EXCERPT.chars,
  );
}

/** The lines that say what failed. Where none does, all of them. */
export function failureLines(output: string): string[] {
  const lines = linesOf(output).filter((line) => line.trim());
  return lines.some(isFailure) ? lines.filter(isFailure) : lines;
}

/** The same for two runs that fail alike, however their times, counts and line numbers differ. */
export function failureMarks(output: string): string[] {
  return [...new Set(failureLines(output).map((line) => line.replace(/\b\d[\d.]*(m?s)?\b/g, '#').trim()))];
}
