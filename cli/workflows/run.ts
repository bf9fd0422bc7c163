/** `squad workflows run` and `rerun`. */

import type { DryRunView } from '../../client/engine.ts';
import { type InputOf, SquadError } from '../../client/index.ts';
import { isMap, messageOf, shown } from '../../engine/base/index.ts';
import { WITNESSES, WORK } from '../../engine/model/index.ts';
import { durationFlag } from '../invocation/flags.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { followAccepted } from '../jobs/turns.ts';
import { EXIT } from '../terminal/exit-codes.ts';
import { counted } from '../terminal/format.ts';
import type { Output } from '../terminal/output.ts';
import type { Line } from '../terminal/paint.ts';
import { stepLines } from '../terminal/run-view.ts';
import { safeJson } from '../terminal/safe-json.ts';

interface RunFlags {
  cli?: string;
  profile?: string;
  maxCost?: string;
  maxTokens?: string;
  maxAgents?: string;
  dryRun?: boolean;
  background?: boolean;
  wait?: string;
}

interface ArgumentFlags {
  arg?: string[];
  args?: string;
}

export function readWorkflowRun(name: string, words: string[], flags: RunFlags & ArgumentFlags) {
  return { name, args: argumentsOf(words, flags), ...termsOf(flags) };
}

export async function run(
  invocation: Invocation,
  name: string,
  words: string[],
  flags: RunFlags & ArgumentFlags & { key?: string },
) {
  const request = readWorkflowRun(name, words, flags);
  const { workflows } = invocation.squad;
  if (flags.dryRun) return reportDryRun(invocation.out, await workflows.dryRun(request));
  return followAccepted(invocation, flags, async () => [
    await workflows.run({ ...request, idempotency_key: flags.key, background: true }),
  ]);
}

export async function rerun(
  invocation: Invocation,
  job_id: string,
  flags: RunFlags & { from?: string; latest?: boolean },
) {
  const { out } = invocation;
  const { workflows } = invocation.squad;
  const request = { job_id, from: flags.from, latest: flags.latest, ...termsOf(flags) };
  if (flags.dryRun) return reportDryRun(out, await workflows.previewRerun(request));
  // The rerun itself refuses whatever is wrong with the request. A list that cannot be made must not keep it from running.
  const preview = await workflows.previewRerun(request).catch(() => undefined);
  if (preview) for (const { text, tone } of previewLines(preview)) out.note(text, tone);
  return followAccepted(invocation, flags, async () => [await workflows.rerun({ ...request, background: true })]);
}

function termsOf({ cli, profile, maxCost, maxTokens, maxAgents, wait }: RunFlags) {
  durationFlag('--wait', wait);
  // The operation reads these from text, and says what is wrong with them.
  const terms = { cli, profile, max_cost_usd: maxCost, max_tokens: maxTokens, max_agents: maxAgents };
  return terms as Pick<InputOf<'workflows.run'>, keyof typeof terms>;
}

function argumentsOf(words: string[], { arg = [], args }: ArgumentFlags): unknown {
  const refusal = (message: string, hint: string) => new SquadError('validation_error', message, hint);
  if (words.length > 0 && (args !== undefined || arg.length > 0))
    throw refusal('The arguments are given both as text and in flags.', 'Give the text as one more --arg KEY=VALUE.');
  const whole = args === undefined ? words.join(' ') || undefined : jsonOrText(args);
  if (arg.length === 0) return whole;
  if (whole !== undefined && !isMap(whole))
    throw refusal('--arg adds to an object, and --args is none.', 'Use one of the two.');
  const given = new Map<string, string[]>();
  for (const pair of arg) {
    const [, key, value = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!key) throw refusal(`--arg ${shown(pair)} names no key and value.`, 'Write it as --arg KEY=VALUE.');
    given.set(key.trim(), [...(given.get(key.trim()) ?? []), value]);
  }
  // A key that is given several times is a list.
  return {
    ...whole,
    ...Object.fromEntries([...given].map(([key, values]) => [key, values.length > 1 ? values : values[0]])),
  };
}

/** Text that begins as an object or a list does was meant as JSON, and is refused if it is none. */
function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (!/^\s*(\{|\[\s*["'{[])/.test(text)) return text;
    throw new SquadError(
      'validation_error',
      `--args is not valid JSON: ${messageOf(error)}.`,
      'Put double quotes around keys and text, or use --arg KEY=VALUE.',
    );
  }
}

function reportDryRun(out: Output, dry: DryRunView): number {
  out.result(dry, () => {
    out.lines(stepLines(dry.steps));
    if (dry.output !== undefined) out.line(`It would return: ${safeJson(dry.output)}`);
    for (const notice of dry.notices) out.note(notice, 'yellow');
    if (dry.error) out.problem(dry.error);
    out.note(
      `A dry run of ${counted(dry.steps.length, 'step')}. The results were made up, and no CLI or sh() was started.`,
      'dim',
    );
  });
  return dry.error ? EXIT.failed : EXIT.done;
}

const PREVIEWED_STEPS = 30;

function previewLines({ steps }: DryRunView): Line[] {
  const toRun = steps.filter(({ kept, kind }) => !kept && kind !== 'workflow');
  if (toRun.length === 0) return [{ text: 'Every result still holds, so no step will run.' }];
  const redone = steps.findIndex(({ kept, kind }) => !kept && WORK.includes(kind));
  const mayFollow = redone >= 0 && steps.slice(redone).some(({ kept, kind }) => kept && WITNESSES.includes(kind));
  const more = toRun.length - PREVIEWED_STEPS;
  return [
    { text: 'These steps will run, and whatever their results lead to:' },
    ...toRun.slice(0, PREVIEWED_STEPS).map(({ kind, label }): Line => ({ text: `  ${kind} ${label}` })),
    ...(more > 0 ? [{ text: `  and ${more} more` }] : []),
    ...(mayFollow ? [{ text: 'If they change files, the commands and questions after them run again too.' }] : []),
  ];
}
