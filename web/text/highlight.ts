/** Colours for code. The grammars load on first need. */

import type { createLowlight } from 'lowlight';
import { useEffect } from 'react';
import { Signal, useSignal } from '../data/signal.ts';

export interface Token {
  text: string;
  /** The classes of highlight.js, which the styles give colours to. */
  style?: string;
}

export type Highlighter = ReturnType<typeof createLowlight>;
type Node = ReturnType<Highlighter['highlight']>['children'][number];

/** Grammars take time out of all proportion on minified code. */
const MOST = { chars: 30_000, lineChars: 1000 };

const loaded = new Signal<Highlighter | undefined>(undefined);

export function useHighlighter(): Highlighter | undefined {
  useEffect(() => {
    // Without them the code is only plain.
    import('./grammars.ts').then(
      ({ highlighter }) => loaded.value ?? loaded.set(highlighter),
      () => {},
    );
  }, []);
  return useSignal(loaded);
}

/** The tokens of each line. `language` is a name or a file's extension. */
export function tokenize(highlighter: Highlighter | undefined, language: string, lines: string[]): Token[][] {
  const code = lines.map((line) => (line.length > MOST.lineChars ? '' : line)).join('\n');
  if (!highlighter?.registered(language) || code.length > MOST.chars) return lines.map((text) => [{ text }]);
  const tokens: Token[][] = [[]];
  const walk = (node: Node, style?: string) => {
    if (node.type === 'element')
      for (const child of node.children) walk(child, (node.properties.className as string[]).join(' '));
    if (node.type !== 'text') return;
    for (const [at, text] of node.value.split('\n').entries()) {
      if (at > 0) tokens.push([]);
      if (text) tokens.at(-1)?.push({ text, style });
    }
  };
  for (const node of highlighter.highlight(language, code).children) walk(node);
  return lines.map((text, at) => (text.length > MOST.lineChars ? [{ text }] : (tokens[at] ?? [])));
}
