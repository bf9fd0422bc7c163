import { Fragment, useMemo } from 'react';
import { revealed } from '../ui/format.ts';
import type { Token } from './highlight.ts';
import { tokenize, useHighlighter } from './highlight.ts';
export function Tokens({ tokens }: { tokens: Token[] }) {
  return tokens.map(({ text, style }, at) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: tokens have only their order
    <span key={at} className={style}>
      {revealed(text)}
    </span>
  ));
}

export function CodeBlock({ code, language = '' }: { code: string; language?: string }) {
  const highlighter = useHighlighter();
  const lines = useMemo(() => tokenize(highlighter, language, code.split(/\r?\n/)), [highlighter, language, code]);
  return (
    <pre className="code">
      {lines.map((tokens, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: lines have only their order
        <Fragment key={at}>
          {at > 0 && '\n'}
          <Tokens tokens={tokens} />
        </Fragment>
      ))}
    </pre>
  );
}
