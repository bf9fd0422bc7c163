import { existsSync } from 'node:fs';
import { resolve } from 'node:path';

/** An at sign that begins a word, before a path that is in quotes or ends at a space or a mark of punctuation. */
const MENTION = /(?<![\w.+-])@(?="([^"\n]{1,1024})"|'([^'\n]{1,1024})'|([^\s)\]}:,;>]{1,1024}))/g;

/**
 * Droid sends the model each file that a prompt names as `@path`, and a prompt holds piped and attached text too. A
 * space of no width keeps it from that. It is added only before a path that exists, so code such as `@Override` stays as it is.
 */
export function withoutMentions(text: string, cwd: string): string {
  return text.replace(MENTION, (sign, double?: string, single?: string, bare?: string) =>
    existsSync(resolve(cwd, double ?? single ?? bare ?? '')) ? `${sign}\u200b` : sign,
  );
}
