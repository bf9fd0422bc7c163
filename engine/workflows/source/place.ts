import { SourceMap, type SourceMapping } from 'node:module';
import { dirname, resolve } from 'node:path';
import { preview } from '../../../adapters/text/text.ts';
import { PROGRAM_SCHEME, type Program, type Thrown } from '../../model/index.ts';

/** Finds the file and line that a script's stack trace points to, as its author wrote them. */

const FRAME = new RegExp(`${PROGRAM_SCHEME}(\\w+):(\\d+):(\\d+)`, 'g');

/** The innermost place in the author's own files, as `FILE:LINE`. Undefined if the trace has none. */
function placeIn(stack: string, programs: Map<string, Program>): string | undefined {
  const places = [...stack.matchAll(FRAME)].flatMap(([, hash = '', line, column]) => {
    const program = programs.get(hash);
    if (!program) return [];
    const { file = 'script', map } = program;
    if (!map) return [`${file}:${line}`];
    const entry = new SourceMap(JSON.parse(map)).findEntry(Number(line) - 1, Number(column) - 1);
    const { originalSource, originalLine = 0 } = entry as Partial<SourceMapping>;
    return originalSource ? [`${resolve(dirname(file), originalSource)}:${originalLine + 1}`] : [];
  });
  return places.find((place) => !place.includes('/node_modules/')) ?? places[0];
}

/** What was thrown, after its place if that is known. */
export function withPlace({ message, stack }: Thrown, programs: Map<string, Program>): string {
  return [placeIn(stack, programs), preview(message, 2000)].filter(Boolean).join(': ');
}
