/** What to tell whoever wrote a key that does not exist. */
import { shown } from './lenient.ts';
import { fold, suggestion } from './suggest.ts';

const SHORTEST_PART = 3;

/**
 * The names that other tools have for Squad's arguments, which is what models guess. Each has the keys that may be
 * meant, best first, with the value where the guess implies one.
 */
const GUESSES: [guesses: string, meant: string[]][] = [
  ['prompt instruction instructions query input text goal', ['objective', 'message', 'task', 'question', 'content']],
  ['subagent_type agent_type agent_name subagent', ['agent', 'alias']],
  ['run_in_background background async detach', ['background: true', 'wait: false', 'blocking: false']],
  ['isolation isolate isolated', ['worktree: true']],
  [
    'readonly permission permissions permission_mode sandbox sandbox_mode approval_policy mode',
    ['permission_profile: "readonly"', 'profile: "readonly"'],
  ],
  ['tools allowed_tools disallowed_tools', ['agent']],
  ['name label', ['alias', 'plan', 'title']],
  ['description summary', ['role', 'tradeoff', 'objective']],
  ['directory dir working_directory workdir path', ['cwd']],
  ['parallel parallelism max_parallel', ['concurrency']],
  ['answer option option_id choice', ['selected']],
];

export function adviceFor(written: string, names: string[]): string {
  const folded = fold(written);
  const [, candidates = []] = GUESSES.find(([guesses]) => guesses.split(' ').map(fold).includes(folded)) ?? [];
  const guessed = candidates.find((candidate) => names.includes(candidate.replace(/:.*/, '')));
  if (guessed?.includes(':')) return `Did you mean \`${guessed}\`?`;
  const near = guessed ?? suggestion(written, names);
  const meant = near ? [near] : names.filter((name) => sharesPart(folded, fold(name)));
  if (meant.length > 0) return `Did you mean ${meant.map(shown).join(' or ')}?`;
  return names.length > 0 ? `The keys here are ${names.join(', ')}` : 'There are no keys here';
}

/** As `timeout` does with `hard_timeout_ms`. */
function sharesPart(one: string, other: string): boolean {
  return Math.min(one.length, other.length) >= SHORTEST_PART && (one.includes(other) || other.includes(one));
}
