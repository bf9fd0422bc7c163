/** Turns text into a YAML document, or finds the first thing in it that is wrong or too much. */
import {
  type Alias,
  Composer,
  type CST,
  type Document,
  type DocumentOptions,
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  Lexer,
  type LineCounter,
  type Node,
  type ParseOptions,
  Parser,
  type SchemaOptions,
} from 'yaml';
import { MAX_NESTING } from './json.ts';
import { shown } from './lenient.ts';

/** Keys, values, punctuation and line ends. Each takes some hundred bytes to parse. */
export const MAX_YAML_TOKENS = 250_000;
export const MAX_ALIASES = 10_000;
/** What aliases may repeat, in characters and in values. */
const MAX_REPEATED = { characters: 8_000_000, values: 200_000 };

/** Spaces, and the marks that the lexer puts before a document or a scalar. */
const UNCOUNTED = new Set([' ', '\x02', '\x1f']);

const SYNTAX_ADVICE: Record<string, [cause: string, hint: string]> = {
  TAB_AS_INDENT: ['this line is indented with a tab, which YAML forbids', 'Indent with spaces.'],
  BLOCK_AS_IMPLICIT_KEY: [
    'a value runs into another key',
    'Check the indentation of this line and the next, and put quotes around a value that contains ": ".',
  ],
};

export class YamlError extends Error {
  constructor(
    readonly offset: number,
    cause: string,
    readonly hint: string,
    readonly isOverLimit = false,
  ) {
    super(cause);
  }
}

/** The library's own look-up reads the whole document each time. */
const targets = new WeakMap<Alias, Node>();

export function resolved(node: unknown): unknown {
  return isAlias(node) ? targets.get(node) : node;
}

export function keyName(key: unknown): string {
  return isScalar(key) ? (key.source ?? '') : String(key);
}

export function offsetOf(node: unknown): number | undefined {
  return isNode(node) ? node.range?.[0] : undefined;
}

/** Throws a `Flaw`. What it returns is safe to expand with no limit on aliases. */
export function readDocument(text: string, options: ParseOptions & DocumentOptions & SchemaOptions): Document {
  // The library's own check for repeated keys takes quadratic time.
  const composer = new Composer({ ...options, uniqueKeys: false, logLevel: 'error' });
  const { stackTraceLimit } = Error;
  // A text can have an error at every character, and their stack traces would be most of the cost.
  Error.stackTraceLimit = 0;
  try {
    const [first, second] = composer.compose(tokensOf(text, options.lineCounter), true, text.length);
    const document = first as Document;
    checkSyntax(document);
    if (second) throw new YamlError(second.range[0], 'a second YAML document starts here', 'Remove the "---" line.');
    checkNodes(document, options.uniqueKeys !== false);
    return document;
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

function* tokensOf(text: string, lineCounter?: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lineCounter?.addNewLine);
  lineCounter?.addNewLine(0);
  let tokens = 0;
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // Early, and so only roughly: the document and the innermost value are on the stack too.
    if (parser.stack.length > MAX_NESTING + 2) throw tooDeep(parser.offset);
    if (!UNCOUNTED.has(lexeme.charAt(0)) && ++tokens > MAX_YAML_TOKENS) {
      const cause = `more than ${MAX_YAML_TOKENS.toLocaleString('en')} keys, values, marks and lines up to here`;
      throw new YamlError(parser.offset, cause, 'Check that it is the right file, or split it.', true);
    }
  }
  yield* parser.end();
}

function tooDeep(offset: number): YamlError {
  return new YamlError(
    offset,
    `this is nested more than ${MAX_NESTING} levels deep`,
    'Check that it is the right file.',
    true,
  );
}

function checkSyntax({ errors }: Document): void {
  const error = errors.find(({ code }) => code === 'TAB_AS_INDENT') ?? errors[0];
  if (!error) return;
  const [cause, hint] = SYNTAX_ADVICE[error.code] ?? [
    `not valid YAML: ${error.message}`,
    'Check the indentation, quotes and brackets there. A value that starts with * or @ needs quotes.',
  ];
  throw new YamlError(error.pos[0], cause, hint);
}

/** Of a value with its aliases written out. */
interface Size {
  characters: number;
  values: number;
  depth: number;
}

function checkNodes(document: Document, wantsUniqueKeys: boolean): void {
  /** An anchor has no size until its value has ended. */
  const anchors = new Map<string, { node: Node; size?: Size }>();
  const repeated = { aliases: 0, characters: 0, values: 0 };

  function follow(alias: Alias, depth: number): Size {
    const at = offsetOf(alias) ?? 0;
    const overLimit = (cause: string) => new YamlError(at, cause, 'Write the values out, or repeat less.', true);
    if (++repeated.aliases > MAX_ALIASES) throw overLimit(`more than ${MAX_ALIASES.toLocaleString('en')} aliases`);
    const { node, size } = anchors.get(alias.source) ?? {};
    if (!node)
      throw new YamlError(
        at,
        `${shown(`*${alias.source}`)} is read as an alias`,
        'Put quotes around a value that starts with *.',
      );
    if (!size) throw new YamlError(at, 'this alias is inside the value that it names', 'Write the value out.');
    if (depth + size.depth > MAX_NESTING) throw tooDeep(at);
    for (const unit of ['characters', 'values'] as const) {
      repeated[unit] += size[unit];
      if (repeated[unit] > MAX_REPEATED[unit])
        throw overLimit(`the aliases up to here repeat more than ${MAX_REPEATED[unit].toLocaleString('en')} ${unit}`);
    }
    targets.set(alias, node);
    return size;
  }

  function measure(node: unknown, depth: number): Size {
    if (isAlias(node)) return follow(node, depth);
    const size = { characters: isScalar(node) ? (node.source?.length ?? 0) : 0, values: 1, depth: 0 };
    if (!isNode(node)) return size;
    if (!isScalar(node) && depth >= MAX_NESTING) throw tooDeep(offsetOf(node) ?? 0);
    const anchored: { node: Node; size?: Size } = { node };
    if (node.anchor) anchors.set(node.anchor, anchored);
    if (wantsUniqueKeys && isMap(node)) checkKeys(node.items);
    for (const item of 'items' in node ? node.items : []) {
      for (const inner of isPair(item) ? [item.key, item.value] : [item]) {
        const part = measure(inner, depth + 1);
        size.characters += part.characters;
        size.values += part.values;
        size.depth = Math.max(size.depth, part.depth + 1);
      }
    }
    anchored.size = size;
    return size;
  }

  measure(document.contents, 0);
}

function checkKeys(pairs: { key: unknown }[]): void {
  const seen = new Set<string>();
  for (const { key } of pairs) {
    const name = keyName(key);
    if (seen.has(name))
      throw new YamlError(offsetOf(key) ?? 0, `${shown(name)} is given twice`, 'Keep one, or merge the two.');
    seen.add(name);
  }
}
