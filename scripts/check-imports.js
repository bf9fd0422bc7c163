// Fails on an import against the layers, or on a cycle between folders. Imports of types count like any other.
// docs/architecture.md describes the layers.
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import swc from '@swc/core';
import { cruise } from 'dependency-cruiser';

const ENGINE = [
  'base',
  'config',
  'model',
  'store',
  'core',
  'turns',
  'commands',
  'plans',
  'workflows',
  'schedules',
  'notifications',
  'upkeep',
  'api',
];
/** Each may import only from those before it. */
const LAYERS = ['adapters', ...ENGINE.map((part) => `engine/${part}`), 'workers', 'client', 'mcp', 'cli', 'web'];
const SOURCE = ['adapters', 'engine', 'workers', 'client', 'mcp', 'cli', 'web'];

const under = (folders) => `^(${folders.join('|')})/`;
const rule = (name, from, to) => ({ name, severity: 'error', from, to });

const RULES = [
  ...LAYERS.map((layer, at) =>
    rule('against-the-layers', { path: under([layer]) }, { path: under([...LAYERS.slice(at + 1), 'test', 'scripts']) }),
  ),
  rule('outside-every-layer', { path: under(SOURCE) }, { path: under(SOURCE), pathNot: under(LAYERS) }),
  rule(
    'front-past-the-client',
    { path: under(['mcp', 'cli']) },
    { path: under(ENGINE.slice(ENGINE.indexOf('store')).map((part) => `engine/${part}`)) },
  ),
  rule(
    'page-past-the-client',
    { path: under(['web']) },
    { path: under(LAYERS), pathNot: '^(web/|client/browser\\.ts$)' },
  ),
  rule(
    'redis-outside-the-store',
    { path: under(SOURCE), pathNot: under(['engine/store']) },
    { path: '(^|node_modules/)(ioredis|bullmq)(/|$)' },
  ),
  ...ENGINE.map((part) =>
    rule(
      'past-the-front-door',
      { path: under(SOURCE), pathNot: under([`engine/${part}`]) },
      { path: under([`engine/${part}`]), pathNot: '/index\\.ts$' },
    ),
  ),
];

// dependency-cruiser has no way to tell its parser that a file has JSX.
const { parseFileSync } = swc.Compiler.prototype;
swc.Compiler.prototype.parseFileSync = function (path, options) {
  return parseFileSync.call(this, path, { ...options, tsx: path.endsWith('.tsx') });
};

const { output } = await cruise(SOURCE, {
  validate: true,
  ruleSet: { forbidden: RULES },
  parser: 'swc',
  doNotFollow: { path: 'node_modules' },
});
const faults = [
  ...output.summary.violations.map(({ rule, from, to }) => `${rule.name}: ${from} imports ${to}`),
  ...output.modules.filter(hasInlineImport).map(({ source }) => `inline-import: ${source} needs \`import type\``),
  ...folderCycles(output.modules).map((cycle) => `cycle: ${cycle.join(' > ')}`),
];
if (!output.modules.some(({ dependencies }) => dependencies.length > 0)) faults.push('No import was found at all.');
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;

/** The parser does not see an import inside a type, which could therefore break any rule. */
function hasInlineImport({ source }) {
  const inType = /typeof import\(|import\('[^']+'\)\.[A-Z]/;
  return new RegExp(under(SOURCE)).test(source) && inType.test(readFileSync(source, 'utf8'));
}

/**
 * Every folder counts by itself, also against the folder around it, which dependency-cruiser's own rule passes over.
 * A part's index.ts only passes names on, so it counts apart from the files beside it.
 */
function folderCycles(modules) {
  const folderOf = (file) => (file.endsWith('/index.ts') ? file : dirname(file));
  const isSource = (file) => new RegExp(under(SOURCE)).test(file);
  const imported = new Map();
  for (const { source, dependencies } of modules.filter(({ source }) => isSource(source))) {
    const others = dependencies
      .map(({ resolved }) => resolved)
      .filter(isSource)
      .map(folderOf);
    const own = folderOf(source);
    imported.set(own, new Set([...(imported.get(own) ?? []), ...others.filter((other) => other !== own)]));
  }
  const [cycles, cleared] = [[], new Set()];
  const visit = (folder, trail) => {
    if (trail.includes(folder)) return cycles.push([...trail.slice(trail.indexOf(folder)), folder]);
    if (cleared.has(folder)) return;
    for (const next of imported.get(folder) ?? []) visit(next, [...trail, folder]);
    cleared.add(folder);
  };
  for (const folder of imported.keys()) visit(folder, []);
  return cycles;
}
