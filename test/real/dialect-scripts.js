/**
 * Five scripts that between them use every feature of Claude Code's dialect. Each prompt begins with CALL, and ends
 * with the object to give if it has a schema. Any other gets `re` and its own words for a reply.
 */

const object = (properties) => JSON.stringify({ type: 'object', properties });

export const FILES = {
  '.claude/agents/critic.md': '---\nname: critic\ndescription: Finds faults\n---\nYou are ROLE-CRITIC.\n',
  '.claude/workflows/summary.workflow.js': `export const meta = { name: 'summarise', description: 'A child' }
const deeper = await workflow('summarise').then(() => 'nested', () => 'refused')
return { said: await agent('CALL summarise ' + args.topic), deeper, types: [typeof args.count, Array.isArray(args.tags)] }`,
  'by-path.js': `export const meta = { name: 'by-path', description: 'A child' }
return [typeof args, await agent('CALL by path')]`,
};

export const PLUGIN_AGENT = '---\nname: tester\ndescription: Runs tests\n---\nYou are ROLE-TESTER.\n';

export const SCRIPTS = {
  'a review with a scout, a fan-out and voters': {
    args: { area: 'billing', voters: 3 },
    script: `// Comments may come first.
export const meta = {
  name: 'review', description: 'Scout, read, vote', whenToUse: 'Before a release', version: 2,
  phases: [{ title: 'Scout', detail: 'Find the files', model: 'haiku' }, { title: 'Vote' }],
}
phase('Scout')
const found = await agent('CALL scout ' + args.area + ' {"files": ["a.js", "b.js"], "extra": 1}', {
  label: 'scout', model: 'haiku', schema: ${object({ files: { type: 'array', items: { type: 'string' } }, note: { type: 'string' } })},
})
found.files.push('added.js')
phase('Not in meta')
const notes = await parallel(found.files.map((file) => () => agent('CALL read ' + file, { phase: 'Scout', model: 'sonnet' })))
log(notes.length + ' notes')
const votes = await parallel(Array.from({ length: args.voters }, () => () => agent('CALL vote {"yes": true}', { schema: ${object({ yes: { type: 'boolean' } })} })))
return { found, notes, yes: votes.filter((vote) => vote.yes).length }`,
  },

  'the edges of pipeline and parallel': {
    script: `export const meta = { name: 'edges', description: 'What becomes of nulls and throws' }
const kind = (work) => Promise.resolve().then(work).then(() => 'fine', (error) => error.name)
const piped = await pipeline(['keep', 'null', 'throw', 'zero', 'false', 'undefined', null],
  (first, item, index) => {
    if (item === 'throw') throw new Error('dropped on purpose')
    return item === 'keep' ? agent('CALL stage one ' + [first, item, index]) : { null: null, zero: 0, false: false }[item]
  },
  (previous, item, index) => agent('CALL stage two ' + [String(previous), item, index]))
return {
  piped,
  bare: await pipeline([1, 2]),
  empty: await parallel([]),
  mixed: await parallel([() => 1, async () => { throw new Error('no') }, () => { throw new Error('no') }, () => agent('CALL last')]),
  refused: [await kind(() => parallel([Promise.resolve(1)])), await kind(() => parallel()), await kind(() => parallel(Array(4097).fill(() => 1))) !== 'fine'],
  args: typeof args,
}`,
  },

  'models, efforts, agent types and worktrees': {
    args: 'plain words',
    script: `export const meta = { name: 'options', description: 'Every option' }
const replies = []
for (const [name, options] of Object.entries({
  effort: { model: 'opus', effort: 'high' },
  odd: { model: 'sonnet', effort: 'enormous', isolation: 'elsewhere', retries: 3 },
  general: { agentType: 'general-purpose', isolation: undefined },
  explore: { agentType: 'Explore', model: 'haiku' },
  plan: { agentType: 'Plan', model: 'sonnet' },
  own: { agentType: 'critic' },
  plugin: { agentType: 'toolkit:tester' },
  apart: { isolation: 'worktree' },
})) replies.push(await agent('CALL ' + name + ' ' + args, options))
const throws = (options) => agent('CALL never', options).then(() => false, () => true)
return { replies, thrown: [await throws({ agentType: 'nobody' }), await throws({ schema: { type: 'array' } })] }`,
  },

  'a loop with a budget, timers and the globals': {
    args: '{"rounds": 3}',
    script: `export const meta = { name: 'loop', description: 'Until nothing new is found' }
const seen = new Set()
const before = budget.spent()
for (let round = 1; round <= args.rounds + 1 && budget.remaining() > 1000; round++) {
  const { found } = await agent('CALL round ' + round + ' knowing ' + [...seen] + ' {"found": ' + Math.min(round, 2) + '}', { schema: ${object({ found: { type: 'integer' } })} })
  if (seen.has(found)) break
  seen.add(found)
}
const order = []
clearTimeout(setTimeout(() => order.push('cleared'), 1))
await new Promise((done) => setTimeout(() => done(order.push('timer')), 30))
for (const level of ['log', 'info', 'debug', 'warn', 'error']) console[level]('a line')
const fails = (work) => { try { work(); return false } catch { return true } }
return {
  seen: [...seen], order,
  budget: [budget.total, budget.remaining() === Infinity, budget.spent() > before],
  returned: [typeof phase('Last', () => order.push('called')), typeof log({ an: 'object' }, 'more')],
  absent: [typeof process, typeof require, typeof fetch, typeof URL, typeof Buffer, typeof TextEncoder, typeof structuredClone, typeof setInterval, typeof meta],
  strict: [fails(() => eval('1')), fails(() => { undeclared = 1 })],
  there: [new Date(0).toISOString(), new Intl.NumberFormat('en').format(1234.5)],
}`,
  },

  'children by name and by path': {
    script: `export const meta = { name: 'parent', description: 'Two children' }
return [
  ...await parallel(['cats', 'dogs'].map((topic) => () => workflow('summarise', { topic, count: 2, tags: [] }))),
  await workflow({ scriptPath: 'by-path.js' }),
  await workflow('nobody').then(() => 'found', () => 'thrown'),
]`,
  },
};
