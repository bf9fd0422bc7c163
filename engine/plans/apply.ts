import { z } from 'zod';
import { refuseReadOnly, refuseSubagent } from '../caller.ts';
import { SquadError } from '../errors.ts';
import { operation } from '../operation.ts';
import { keys } from '../store/keys.ts';
import { variablesOf } from '../subagents/environment.ts';
import { actorOf, findPlan, planName } from './find.ts';
import { Ledger } from './ledger.ts';
import type { Plan, Task } from './plan.ts';
import { describePlan } from './view.ts';

const BODY_CHARS = 60_000;

/** Brings what has been accepted so far into the checkout, or with `draft_pr` into a draft pull request instead. */
export const applyPlan = operation(
  z.object({ plan: planName, draft_pr: z.boolean().default(false) }),
  async (engine, caller, args) => {
    refuseSubagent(caller, "apply a plan's result");
    refuseReadOnly(caller, "apply a plan's result");
    const plan = await findPlan(engine, caller, args.plan);
    const { name, repository, base, head, host } = plan;
    if (host !== engine.host)
      throw new SquadError('validation_error', `The plan ${name} lives on ${host}.`, 'Apply it there.');
    if (head === base)
      throw new SquadError(
        'validation_error',
        `The plan ${name} has no accepted changes yet.`,
        `See \`squad tasks ls ${name}\`.`,
      );
    const env = variablesOf(caller.env);
    const done = plan.nodes.filter(({ status }) => status === 'done');
    const draft = args.draft_pr
      ? await engine.ports.git.openDraft(
          {
            ...plan,
            branch: `squad/${name}/pr`,
            title: name,
            body: bodyOf(plan, await engine.store.readAll(done.map(({ id }) => keys.task(plan.id, id)))),
          },
          env,
        )
      : undefined;
    const applied = draft
      ? undefined
      : await engine.ports.git.apply(repository, env, { base, applied: plan.applied, to: head });
    const after = await engine.transact(async (tx) => {
      const ledger = new Ledger(engine, tx, await tx.require(keys.plan(plan.id)));
      Object.assign(ledger.plan, draft ? { drafted: head, draft_url: draft.url } : { applied: head });
      ledger.log({
        actor: actorOf(caller),
        kind: 'apply',
        summary: draft ? `pushed for the draft ${draft.url}` : `applied to ${repository}`,
        revision: head,
      });
      ledger.finish();
      return ledger.plan;
    });
    return {
      plan: await describePlan(engine, after),
      status: draft
        ? draft.created
          ? 'draft_opened'
          : 'draft_updated'
        : applied?.already
          ? 'nothing_to_apply'
          : 'applied',
      changed_files: applied?.files,
      url: draft?.url,
      unfinished: plan.nodes.filter(({ status }) => status !== 'done' && status !== 'cancelled').map(({ id }) => id),
    };
  },
);

function bodyOf({ name }: Plan, tasks: Task[]): string {
  const entries = tasks.map(({ spec, evidence, reviewed_by }) => {
    const runs = [...(evidence?.checks ?? []), ...(evidence?.integration ?? [])].map(({ command }) => `\`${command}\``);
    return [
      `### ${spec.title}`,
      ...spec.acceptance.map((line) => `- ${line}`),
      `\nChecks passed: ${[...new Set(runs)].join(', ') || 'none were set'}. Accepted by: ${reviewed_by}.`,
    ].join('\n');
  });
  return [`The accepted tasks of the plan ${name}, written by coding agents through Squad.`, ...entries]
    .join('\n\n')
    .slice(0, BODY_CHARS);
}
