/** What an agent wrote, as Markdown. Its HTML stays text, its images become links, and a link can only leave the page. */

import { compiler, type MarkdownToJSX, RuleType } from 'markdown-to-jsx/react';
import type { ReactNode } from 'react';
import { Fragment, memo } from 'react';
import { CodeBlock } from './code.tsx';

/** A longer text is a log or a dump, and would take too long to lay out at each piece that arrives. */
const MOST_CHARS = 25_000;

function Outward({ href = '', children }: { href?: string; children?: ReactNode }) {
  // Agents also link to files by their paths, which mean nothing to this server.
  const isOutward =
    /^(https?:\/\/|mailto:)/i.test(href) && URL.canParse(href) && new URL(href).origin !== location.origin;
  if (!isOutward) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer noopener">
      {children}
    </a>
  );
}

const Heading = ({ children }: { children?: ReactNode }) => <p className="heading">{children}</p>;

const OPTIONS: MarkdownToJSX.Options = {
  disableParsingRawHTML: true,
  ignoreHTMLBlocks: true,
  disableFrontmatter: true,
  forceBlock: true,
  breaks: true,
  wrapper: Fragment,
  overrides: {
    a: Outward,
    img: ({ src, alt }: { src?: string; alt?: string }) => <Outward href={src}>[image: {alt || src}]</Outward>,
    input: ({ checked }: { checked?: boolean }) => (checked ? '☑' : '☐'),
    table: ({ children }: { children?: ReactNode }) => (
      <div className="scrolls" tabIndex={0}>
        <table>{children}</table>
      </div>
    ),
    ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, Heading])),
  },
  renderRule(next, node, _children, { key }) {
    if (node.type === RuleType.codeBlock)
      return <CodeBlock key={key} code={node.text.trimEnd()} language={node.lang} />;
    // What an agent hides in a comment is still part of what it said.
    return node.type === RuleType.htmlComment ? `<!--${node.text}-->` : next();
  },
};

export const Markdown = memo(({ children: text }: { children: string }) => {
  if (text.length > MOST_CHARS) return <pre className="plain-text">{text}</pre>;
  return <div className="markdown">{compiler(text, OPTIONS)}</div>;
});
