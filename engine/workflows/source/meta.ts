import type { Expression, Node, ObjectExpression, SpreadElement, Program as Tree } from 'acorn';
import { oneLine } from '../../../adapters/text/text.ts';
import { messageOf, SquadError } from '../../base/index.ts';
import type { Program } from '../../model/index.ts';

/** Reads what a workflow's file says about itself. The file is parsed, and none of it is executed. */

export interface Outline extends Pick<Program, 'form' | 'name' | 'description' | 'phases' | 'has_input'> {
  when_to_use?: string;
  /** A script without its `meta`, with every other character in its place. */
  body: string;
}

const EXAMPLE = "Begin it with: export const meta = { name: 'NAME', description: 'What it does' }";

/**
 * `code` is JavaScript, and `source` names it in a refusal. Gives undefined for a module that has no `meta`, which is
 * some workflow's helper or test.
 */
export async function readOutline(code: string, source: string): Promise<Outline | undefined> {
  const refusal = (cause: string, hint: string, node?: Node) =>
    new SquadError('validation_error', `${source}${node?.loc ? `:${node.loc.start.line}` : ''}: ${cause}.`, hint);
  const { body } = await parse(code, source);
  const exported = (name: string) =>
    body.flatMap((statement) =>
      statement.type === 'ExportNamedDeclaration' && statement.declaration?.type === 'VariableDeclaration'
        ? statement.declaration.declarations
            .filter(({ id }) => id.type === 'Identifier' && id.name === name)
            .map(({ init }) => ({ statement, init }))
        : [],
    )[0];
  const meta = exported('meta');
  const others = body.filter((statement) => /^(Import|Export)/.test(statement.type) && statement !== meta?.statement);
  if (!meta && others.length > 0) return undefined;
  if (meta?.init?.type !== 'ObjectExpression') throw refusal('it has no meta', EXAMPLE, meta?.statement);

  const { name, description, whenToUse, phases } = literalObject(meta.init, (node) =>
    refusal('meta must be a plain literal', 'Write its values out, with no names, calls, sums or spreads.', node),
  );
  if (typeof name !== 'string' || !/^[^\s\p{C}][^\p{C}]{0,99}$/u.test(name.trim()))
    throw refusal('meta needs a name, as one line of up to 100 characters', EXAMPLE, meta.statement);
  if (typeof description !== 'string') throw refusal('meta needs a description', EXAMPLE, meta.statement);
  if (others.length > 0 && !body.some(({ type }) => type === 'ExportDefaultDeclaration'))
    throw refusal(
      'a script has no import, and no export but meta',
      'To make it a module, put its work in: export default async function (args) { … }',
      others[0],
    );

  const { start, end } = meta.statement;
  const blank = (text: string) => text.replace(/[^\r\n]/g, ' ');
  return {
    form: others.length > 0 ? 'module' : 'script',
    name: name.trim(),
    description,
    when_to_use: typeof whenToUse === 'string' ? whenToUse : undefined,
    phases: (Array.isArray(phases) ? phases : [])
      .slice(0, 100)
      .map((phase) => oneLine(`${phase?.title ?? phase}`, 100)),
    has_input: exported('input') && true,
    body: code.slice(0, start).replace(/^#!.*/, blank) + blank(code.slice(start, end)) + code.slice(end),
  };
}

async function parse(code: string, source: string): Promise<Tree> {
  const acorn = await import('acorn');
  try {
    return acorn.parse(code, {
      ecmaVersion: 'latest',
      sourceType: 'module',
      allowReturnOutsideFunction: true,
      locations: true,
    });
  } catch (error) {
    const [, cause = messageOf(error), line] = /^(.*) \((\d+):\d+\)$/s.exec(messageOf(error)) ?? [];
    throw new SquadError(
      'validation_error',
      `${source}${line ? `:${line}` : ''}: ${cause}.`,
      'Correct the syntax. TypeScript belongs in a module whose name ends in .ts.',
    );
  }
}

function literalObject({ properties }: ObjectExpression, refusal: (node: Node) => Error): Record<string, unknown> {
  const literal = (node: Expression | SpreadElement): unknown => {
    if (node.type === 'Literal') return node.value;
    if (node.type === 'TemplateLiteral' && node.expressions.length === 0) return node.quasis[0]?.value.cooked;
    if (node.type === 'UnaryExpression' && node.operator === '-') return -Number(literal(node.argument));
    if (node.type === 'ArrayExpression') return node.elements.map((element) => element && literal(element));
    if (node.type === 'ObjectExpression') return literalObject(node, refusal);
    throw refusal(node);
  };
  const entries = properties.map((property) => {
    if (property.type !== 'Property' || property.computed) throw refusal(property);
    return [property.key.type === 'Identifier' ? property.key.name : literal(property.key), literal(property.value)];
  });
  return Object.fromEntries(entries);
}
