/** Implements `english_input`, which refuses a message that is mostly in another script. It never translates. */

import { SquadError } from '../../base/index.ts';
import type { Config } from '../../config/index.ts';

const DEFAULT_RATIO = 0.6;
const NOT_PROSE = /```[\s\S]*?(?:```|$)|`[^`\n]*`|\b(?:https?|file):\/\/\S+|(?<!\S)(?:\.{0,2}\/|[A-Za-z]:\\)\S*/g;
/** Han, kana and Hangul count by the character, and every other script by the word. */
const UNITS =
  /(\p{sc=Latin}+)|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]|(?:(?![\p{sc=Latin}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}])\p{L}\p{M}*)+/gu;

export function checkEnglish(config: Config, cli: string, message: string): void {
  const rule = config.subagents[cli]?.english_input;
  const least = rule?.minimum_ratio ?? DEFAULT_RATIO;
  if (!rule || rule.enabled === false || least === 0) return;
  let [latin, all] = [0, 0];
  for (const [, word] of message.replace(NOT_PROSE, ' ').matchAll(UNITS)) {
    all++;
    if (word) latin++;
  }
  if (latin > 0 && latin / all >= least) return;
  throw new SquadError(
    'claude_input_requires_english',
    `Messages to ${cli} must be in English, and ${Math.round((100 * latin) / (all || 1))}% of this one's words are; the least is ${Math.round(least * 100)}%.`,
    `Write it in English, with quoted text in backticks, or change subagents.${cli}.english_input.`,
  );
}
