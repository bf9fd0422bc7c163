import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseAgent } from '../../engine/config/agents/agent.ts';
import { ownSquad } from '../support/fixtures.js';

const parse = (head, body = 'The prompt.') => parseAgent(`---\n${head}\n---\n${body}\n`, '/agents/from-file.md');

describe('front matter is read as its author meant it', () => {
  test.for([
    ['description: Use when: tests fail', 'Use when: tests fail'],
    ['description: Fixes bug #12 and others', 'Fixes bug #12 and others'],
    ['description: Reviews code # a comment', 'Reviews code'],
    ['description: [beta] "Quoted" start: and more', '[beta] "Quoted" start: and more'],
    ['description: "Says "hi" twice"', 'Says "hi" twice'],
    ['description: >\n  Folded over\n  two lines', 'Folded over two lines'],
    ['description: |\n\tIndented with\n\ttabs: twice', 'Indented with\ntabs: twice'],
    [
      'description: Examples:\n<example>\nContext: a bug\nuser: "fix it"\n</example>',
      'Examples:\n<example>\nContext: a bug\nuser: "fix it"\n</example>',
    ],
    ['Description: 2024', '2024'],
  ])('%j', ([line, description]) => {
    expect(parse(`name: a\n${line}\ntools: Read\ncolor: red`)).toMatchObject({
      name: 'a',
      description,
      tools: ['read'],
    });
  });

  test.for([
    ['tools: Read, Grep, Glob', ['read', 'grep', 'find']],
    ['tools: [read, grep, find]', ['read', 'grep', 'find']],
    ['tools:\n  - Read\n  - grep\n  - "Glob"', ['read', 'grep', 'find']],
    ['tools: Read Grep Glob # no Bash', ['read', 'grep', 'find']],
    ['tools: MultiEdit, WebFetch, fetch_content, mcp__db__query', ['edit', 'web_fetch', 'mcp__db__query']],
    ['tools: Read, Write\ndisallowedTools: Write', ['read']],
    ['tools: Builtin', 'builtins'],
    ['tools: NONE', 'none'],
    ['tools: []', 'none'],
    ['tools: *', 'all'],
    ['tools: ,', 'all'],
    ['tools:', 'all'],
  ])('%j, in a file that is valid YAML and in one that is not', ([lines, tools]) => {
    for (const description of ['plain', 'when: asked'])
      expect(parse(`description: ${description}\n${lines}`).tools).toEqual(tools);
  });

  test('the depth under any of its names, and the rest of the keys', () => {
    const depths = [
      'maxDepth: 2',
      'max_depth: "2"',
      'depth: 2.9',
      'subagentDepth: 2',
      'maxDepth: -1',
      'maxDepth: many',
    ];
    expect(depths.map((line) => parse(line).max_depth)).toEqual([2, 2, 2, 2, 0, 0]);
    expect(parse('model: inherit\npermissionMode: plan')).toMatchObject({
      name: 'from-file',
      model: undefined,
      limits: [{ level: 'readonly' }],
    });
    expect(parse('model: 4.10\ntools: Bash(git diff:*)')).toMatchObject({
      model: '4.10',
      tools: ['bash'],
      limits: [{ level: 'prompt', rule: 'Bash(git diff:*)' }],
    });
  });

  test.for(['tools:read', 'tools:\u00a0read', 'tools：read', 'TOOLS : read  ', 'tools: read\ntools: read'])(
    '%j keeps the restriction',
    (line) => expect(parse(`description: d\n${line}`).tools).toEqual(['read']),
  );

  test.for([
    ['tool: read', 'line 3: unknown key "tool", which may be meant as "tools"'],
    ['profil: readonly', 'line 3: unknown key "profil", which may be meant as "profile"'],
    ['tools: read\nTools: all', 'line 4 gives Tools a second, different value'],
    ['model: [a, b]', 'line 3: model takes one value, not a list'],
    [`x: ${'['.repeat(64_000)}`, 'over the limit of 64,000 characters'],
  ])('refusal %#', ([lines, cause]) => expect(() => parse(`description: d\n${lines}`)).toThrow(cause));

  test('what is passed over gets a notice with its line, and the keys of other programs get none', () => {
    expect(parse('modle: a\nmaxDepth: many\ndiff: maybe\nmode: subagent\ntemperature: 0').notices).toEqual([
      '/agents/from-file.md, line 2: unknown key "modle", which may be meant as "model".',
      '/agents/from-file.md, line 3: maxDepth takes a number, not "many", so it was ignored.',
      '/agents/from-file.md, line 4: diff takes true or false, not "maybe", so it was ignored.',
    ]);
  });

  test('any description comes back, whether it was quoted properly or not at all', () => {
    const words = fc.stringMatching(/^[A-Za-z][\w:,"'[\]{}*&!|>%@ é汉-]{0,40}[\w.]$/);
    fc.assert(
      fc.property(words, fc.constantFrom('\n', '\r\n'), fc.boolean(), (description, lineEnd, quoted) => {
        const line = quoted ? stringify({ description }) : `description: ${description}\n`;
        const text = `---\nname: a\n${line}model: m\n---\nbody\n---\nmore`.replaceAll('\n', lineEnd);
        expect(parseAgent(text, 'a.md')).toMatchObject({ description, model: 'm', prompt: 'body\n---\nmore' });
      }),
      { seed: 5, numRuns: 500 },
    );
  });
});

test('later folders win, subfolders count, and a file that cannot be read hides no other', async () => {
  const squad = ownSquad();
  const agent = (name, description) => `---\nname: ${name}\ndescription: ${description}\n---\nprompt`;
  const folders = ['.claude/agents', '.pi/agent/agents', '.squad/agents'].map((folder) =>
    join(squad.scratch.home, folder),
  );
  folders.push(
    ...['.agents', '.claude/agents', '.pi/agents', '.squad/agents'].map((folder) => join(squad.work, folder)),
  );
  for (const [index, folder] of folders.entries()) {
    for (const name of [`n${index}`, `n${index + 1}`])
      squad.write(join(folder, 'deep', `${name}.md`), agent(name, `from ${index}`));
  }
  squad.write('.agents/bom.md', `\ufeff${agent('bom', 'x')}`.replaceAll('\n', '\r\n'));
  squad.write('.agents/wide.md', Buffer.from(`\ufeff${agent('wide', 'é')}`, 'utf16le'));
  squad.write('.agents/open.md', '---\nname: open');
  squad.write('.agents/README.md', 'Not an agent.');
  squad.write('.agents/skills/one/SKILL.md', agent('a-skill', 'x'));
  symlinkSync('.', join(squad.work, '.agents/loop'));
  mkdirSync(join(squad.work, 'src'));

  const { stdout, stderr } = await squad.run(['agents', 'ls', '--json'], { cwd: join(squad.work, 'src') });
  const agents = JSON.parse(stdout);
  expect(agents.filter(({ name }) => /^n\d/.test(name)).map(({ description }) => description)).toEqual(
    [0, 1, 2, 3, 4, 5, 6, 6].map((n) => `from ${n}`),
  );
  expect(agents.map(({ name }) => name).filter((name) => !/^n\d/.test(name))).toEqual([
    'bom',
    'general',
    'reviewer',
    'scout',
    'wide',
  ]);
  expect(agents[0]).toEqual({
    name: 'bom',
    description: 'x',
    cli: null,
    model: null,
    tools: 'all',
    max_depth: 0,
    source: 'project',
    path: join(squad.work, '.agents/bom.md'),
  });
  expect(stderr).toBe(`Skipped ${squad.work}/.agents/open.md: its front matter has no closing --- line.\n`);
  expect(await squad.run(['agents', 'show', 'open'])).toMatchObject({
    code: 4,
    stderr: expect.stringContaining('no closing ---'),
  });
});
