/** The kinds of message that the turns workload sends, as scripts for the mock CLI. */

const question = (tag) => `Which for ${tag}? | ${tag}a | ${tag}b | ${tag}c`;
const ask = (tag, number = 1) => `[ask ${question(`${tag}q${number}`)}]`;
const block = (tag, number = 1) => `[choice ${question(`${tag}q${number}`)}]`;
const nap = (random) => `[sleep ${random.between(20, 600)}]`;
/** Long enough for a steer or an interrupt to arrive in the middle. */
const longNap = (random) => `[sleep ${random.between(500, 1200)}]`;
const FOR_EVER = '[sleep 3600000]';
/** A usage limit that is still in force when the job comes back, so that a fallback takes it over. */
const longLimit = (random, times = 1) => `[limit ${random.between(1500, 2500)} x${times}]`;
const json = (tag) => JSON.stringify({ tag });

/** The name is in no prompt, so a new conversation can know it only from the list of changed files. */
export const fileOf = (tag) => `${tag}q1`.toUpperCase();
const edit = (tag) => `[shell touch $(echo ${tag}q1 | tr a-z A-Z)]`;

/**
 * - `asks`: how many questions and permission requests it must have had answered.
 * - `edits`: it makes the file `fileOf(tag)`, if it is allowed to.
 * - `fails`: the error that it must end with.
 * - `cancel`: when the client cancels it.
 * - `followedBy`: the mode of a second message, which is sent a moment later.
 * - `fresh`, `schema`, `times`: it is sent with `fresh`, with an output schema, or with a short timeout.
 */
export const KINDS = {
  plain: { weight: 8, script: () => '' },
  slow: { weight: 6, script: (_, random) => nap(random) },
  awkward: { weight: 1, script: () => 'héllo 🙂 "quoted" \\n $HOME\n\n\tsecond paragraph\u2028end' },

  block: { weight: 2, asks: 1, script: (tag) => block(tag) },
  blocks: { weight: 1, asks: 2, script: (tag) => `${block(tag)} ${block(tag, 2)}` },
  ask: { weight: 2, asks: 1, script: (tag, random) => `${ask(tag)} ${nap(random)}` },
  asks: { weight: 1, asks: 2, script: (tag) => `${ask(tag)} ${ask(tag, 2)}` },
  permission: { weight: 1, asks: 1, script: (tag) => `[shell sleep 0.2; echo ${tag}q1]` },
  edit: { weight: 2, asks: 1, edits: true, script: edit },
  daemon: { weight: 1, asks: 1, script: (tag) => `[shell sleep 3600 >/dev/null 2>&1 & echo ${tag}q1]` },

  transient: { weight: 1, script: () => '[fail 500 x1]' },
  crash: { weight: 1, script: () => '[crash x1]' },
  outage: { weight: 1, script: (_, random) => `[fail ${random.pick(['offline', 'overloaded'])} x1]` },
  limit: { weight: 1, script: (_, random) => `[limit ${random.between(100, 500)} x1]` },
  'limit on two CLIs': { weight: 1, script: (_, random) => longLimit(random, 2) },
  'limit after an edit and a question': {
    weight: 1,
    asks: 2,
    edits: true,
    script: (tag, random) => `${edit(tag)} ${ask(tag, 2)} ${longLimit(random)}`,
  },

  refused: { weight: 1, fails: 'auth_required', script: () => '[say so far so good] [fail 401]' },
  empty: { weight: 1, fails: 'empty_reply', script: () => '[empty]' },
  timeout: { weight: 1, fails: 'send_timeout', times: true, script: () => FOR_EVER },
  'timeout after a question': {
    weight: 1,
    asks: 1,
    fails: 'send_timeout',
    times: true,
    script: (tag) => `${ask(tag)} ${FOR_EVER}`,
  },

  raced: { weight: 2, cancel: 'sent', script: (_, random) => nap(random) },
  endless: { weight: 1, cancel: 'first', script: () => FOR_EVER },
  stubborn: { weight: 1, cancel: 'first', script: () => `[stubborn] ${FOR_EVER}` },
  unanswered: { weight: 1, asks: 1, cancel: 'parked', script: (tag) => ask(tag) },

  steered: { weight: 1, followedBy: 'steer', script: (_, random) => longNap(random) },
  'steered before a failure': {
    weight: 1,
    followedBy: 'steer',
    script: (_, random) => `[defer] ${longNap(random)} [fail 500 x1] ${nap(random)}`,
  },
  'steered before a limit': {
    weight: 1,
    followedBy: 'steer',
    script: (_, random) => `${longNap(random)} ${longLimit(random)}`,
  },
  'steered at a question': { weight: 1, asks: 1, followedBy: 'steer', script: (tag) => ask(tag) },
  interrupted: { weight: 1, followedBy: 'interrupt', script: (_, random) => longNap(random) },
  'interrupted at a question': { weight: 1, asks: 1, followedBy: 'interrupt', script: (tag) => ask(tag) },

  fresh: { weight: 1, fresh: true, script: (_, random) => nap(random) },
  'fresh with a question': { weight: 1, asks: 1, fresh: true, script: (tag) => block(tag) },

  schema: { weight: 1, schema: true, script: (tag) => `[say ${json(tag)}]` },
  'schema with a repair': { weight: 1, schema: true, script: (tag) => `[say no JSON] [repair ${json(tag)}]` },
  'schema with a question': {
    weight: 1,
    asks: 1,
    schema: true,
    script: (tag) => `${block(tag)} [repair ${json(tag)}]`,
  },
  'schema that is never met': { weight: 1, schema: true, fails: 'output_invalid', script: () => '[say no JSON]' },
};

/**
 * What each conversation sends after its first message, by the conversation's number, so that even a short run has
 * these. Those with a limit go to conversations that have fallbacks. The crash goes to one that has none, so that it
 * must be continued on the CLI which saved its prompt.
 */
export const SURE_MESSAGES = [
  ['timeout'],
  ['limit after an edit and a question'],
  ['steered before a limit'],
  ['fresh with a question'],
  ['limit on two CLIs'],
  ['steered before a failure'],
  ['steered', 'crash'],
  ['schema with a repair'],
  ['limit on two CLIs'],
  ['interrupted'],
];

/** What is sent beside the text, for a kind with `fresh`, `schema` or `times`. */
export function optionsOf({ fresh, schema, times }, tag, random) {
  return {
    fresh,
    output_schema: schema && { type: 'object', required: ['tag'], properties: { tag: { const: tag } } },
    hard_timeout_ms: times && random.between(500, 1500),
  };
}
