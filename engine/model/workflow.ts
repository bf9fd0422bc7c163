/** A workflow's run, and the steps that it is made of. `script.ts` has what the run and its script say to each other. */

import type { Level, Usage } from '../../adapters/common/adapter.ts';
import { oneLine } from '../../adapters/text/text.ts';
import type { Problem } from '../base/index.ts';
import type { JobBase } from './job.ts';
import type { CommandJob } from './job-kinds.ts';
import type { Budget } from './usage.ts';

/** A workflow's code as it is stored with a run. Nothing of the file is read again. */
export interface Program {
  /** A script is in Claude Code's dialect. A module imports its functions, and has been bundled with its imports. */
  form: 'script' | 'module';
  name: string;
  description: string;
  /** The titles of the phases that it announces. */
  phases: string[];
  /** Absent for a script that came in a call. */
  file?: string;
  code: string;
  /** A module's source map, as JSON. */
  map?: string;
  /** It exports a schema for its arguments. */
  has_input?: true;
  /** It ships with Squad. */
  is_bundled?: true;
  hash: string;
}

/** One run of a workflow. It holds no slot. Its arguments, its output and its steps are stored apart. */
export interface WorkflowJob extends JobBase {
  kind: 'workflow';
  workflow: Pick<Program, 'name' | 'phases' | 'file' | 'hash'>;
  /** The hashes of the workflows that its code calls by a fixed name or path. */
  children: Record<string, string>;
  cwd: string;
  /** What its own code and its shell steps may write. */
  level: CommandJob['level'];
  /** The profile that it was started with, which its agents get in the place of the config's. */
  profile?: RunProfile;
  /** The CLI for the calls that name none. */
  cli?: string;
  /** What `Math.random` and `Date` begin from. A rerun has the same, so that it builds the same prompts. */
  seed: string;
  clock_start: number;
  budget: Budget;
  /** What its session had spent when it began. Reruns share a session, and each has a whole budget. */
  spent_before: Usage;
  max_agents: number;
  counts: RunCounts;
  /** When a parked run must go on though nobody has answered, because a sleep or a question's time is over. */
  wake_at?: number;
  /** Its script has ended, and it only waits for its last steps to stop. Without a problem, it then completes. */
  ending?: { problem?: Problem };
}

export interface RunProfile {
  level: Level;
  /** A person named it in a flag, so it may be wider than the config allows. */
  is_granted?: true;
}

interface RunCounts {
  steps: number;
  failed: number;
  agents: number;
  /** The `order` of the latest result. */
  results: number;
  result_chars: number;
  /** How many lines of the script's own log are stored. A replay passes over so many. */
  lines: number;
}

export const STEP_KINDS = [
  'agent',
  'subagent',
  'send',
  'sh',
  'ask',
  'sleep',
  'step',
  'plan',
  'diff',
  'apply',
  'discard',
  'workflow',
  'clis',
] as const;
export type StepKind = (typeof STEP_KINDS)[number];
/** The steps that may change the checkout. */
export const WORK: StepKind[] = ['agent', 'send', 'sh', 'step', 'apply'];
/** The steps whose results speak of the files as they were: a check, an approval, a file that was read. */
export const WITNESSES: StepKind[] = ['sh', 'ask', 'step'];

/** One call that a script has made, and how far it has come. Its result is stored apart, under its id. */
export interface Step {
  /** Made of its content, the branch that it was called in, and how many equal calls came before it there. */
  id: string;
  /** A hash of its key, or else of all that its result depends on. */
  content: string;
  kind: StepKind;
  label: string;
  phase?: string;
  /** The path of the thunks, items and children that it was called in. It is empty at the top level. */
  branch?: string;
  /** The `subagent()` that it belongs to. */
  handle?: string;
  /** Its place among the steps begun. It is absent for an earlier run's step that this run has not reached. */
  index?: number;
  /** The `order` of the latest result that the script had been given when it began. */
  after: number;
  state: 'running' | 'completed' | 'failed' | 'cancelled';
  /** Its place among the results, which every replay keeps to. */
  order?: number;
  job_id?: string;
  subagent_id?: string;
  /** The CLI that answered it. */
  cli?: string;
  choice_id?: string;
  plan_id?: string;
  /** When a sleep is over, or a question is given up. */
  until?: number;
  /** An empty reply is its result and no failure, as a script expects. */
  may_be_empty?: true;
  error?: StepProblem;
  usage?: Usage;
  /** The output tokens that the whole run had used when it ended. */
  spent?: number;
  /** It gave a result that says something is wrong, as a command's exit code may. A rerun may repeat it. */
  is_unwell?: true;
  /** Its result is an earlier run's. */
  is_kept?: true;
  /** That run had no other step of its content, so its result may serve the same call in another branch. */
  is_unique?: true;
  started_at: number;
  finished_at?: number;
}

export interface StepProblem extends Problem {
  /** The step was refused before anything started. */
  is_refusal?: true;
}

/** How a step has ended. `json` is absent where its value is `undefined`. */
export type StepOutcome = { json?: string; is_unwell?: boolean; error?: undefined } | { error: StepProblem };

/** The steps that a run has reached, in the order begun. */
export function stepsBegun(steps: Iterable<Step>): Step[] {
  return [...steps].filter(({ index }) => index !== undefined).sort((a, b) => (a.index ?? 0) - (b.index ?? 0));
}

/** A step as a message names it. */
export function stepName({ id, label }: Pick<Step, 'id' | 'label'>): string {
  return `"${oneLine(label, 60)}" (${id})`;
}
