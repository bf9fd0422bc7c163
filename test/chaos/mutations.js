/** Safeguards that a run can be built without, each with the kind of violation that the checker must then find. */
import { readFileSync } from 'node:fs';

export const MUTATIONS = {
  'saved-prompt': {
    file: 'workers/keeper/run.ts',
    replace: ['if (saved)', 'if (false)'],
    finds: 'prompt delivered twice',
  },
  'present-request': {
    // A turn that had already been sent to the CLI which met the limit is not told to the one that takes over.
    file: 'engine/turns/attempts/prompts.ts',
    replace: ['`The present request:', "job.history.length > 0 ? 'Carry out the assignment.' : `The present request:"],
    finds: 'request not heard',
  },
  'handover-answers': {
    file: 'engine/turns/attempts/prompts.ts',
    replace: ['answers.length > 0 &&', 'false &&'],
    finds: 'handover incomplete',
  },
  'steer-taken': {
    file: 'workers/keeper/run.ts',
    replace: ['(isHeard ?', '(true ?'],
    finds: 'steer not heard',
  },
  'whole-reply': {
    file: 'engine/turns/attempts/reply.ts',
    replace: [
      'keepReply(recording, text);\n  reportContext',
      'keepReply(recording, text.slice(0, 8000));\n  reportContext',
    ],
    finds: 'wrong reply',
  },
  'result-order': {
    // A replay hands the stored results over in the order of their calls.
    workload: 'workflows',
    file: 'engine/workflows/replay/replay.ts',
    replace: ['step.order < (next?.order ??', 'step.index < (next?.index ??'],
    finds: 'replay diverged',
  },
  'missed-slots': {
    workload: 'schedules',
    file: 'engine/schedules/change.ts',
    replace: ['due.slice(0, -1).entries()', '[].entries()'],
    finds: 'slot unrecorded',
  },
  'slot-key': {
    // A start that is repeated after a crash does not find the work of the first.
    workload: 'schedules',
    file: 'engine/schedules/start.ts',
    replace: ['const keyOf = (', 'const keyOf = () => randomUUID();\nconst unused = ('],
    finds: 'slot fired twice',
  },
  'delivery-retry': {
    workload: 'schedules',
    file: 'engine/store/queues.ts',
    replace: ['{ attempts: 870,', '{ attempts: 1,'],
    finds: 'notification lost',
  },
  'idempotency-key': {
    file: 'engine/core/accept.ts',
    replace: ['if (key === undefined) return accept();', 'return accept();'],
    finds: 'job duplicated',
  },
  mailbox: {
    file: 'engine/core/mailbox.ts',
    replace: ['job.runnable = mailbox[0] === job.id &&', 'job.runnable ='],
    finds: 'overlap or reordering',
  },
  'first-answer': {
    file: 'engine/core/resolve-choice.ts',
    replace: ["if (choice.status === 'pending') return;", 'return;'],
    finds: 'wrong answer',
  },
  'empty-reply': {
    file: 'engine/turns/attempts/reply.ts',
    replace: ["job.choices.length === 0 && text.trim() === ''", 'false'],
    finds: 'false success',
  },
  'slot-release': {
    file: 'engine/core/transitions.ts',
    replace: ["else if (to !== 'running') leave", "else if (to !== 'running' && to !== 'cancelled') leave"],
    finds: 'slot outlived its job',
  },
  'tree-kill': {
    file: 'workers/processes/tree.ts',
    replace: ['marker?.startsWith(markerPrefix)', 'false'],
    finds: 'process left',
  },
  'check-litter': {
    workload: 'plans',
    file: 'workers/worktrees/checkout.ts',
    replace: ['state.busyAt ? this.endBusy(state.busyAt) : undefined', 'undefined'],
    finds: 'wrong merge',
  },
};

/** An esbuild plugin that takes the safeguard out of the bundles. The source is not touched. */
export function withoutSafeguard(name) {
  const { file, replace } = MUTATIONS[name];
  return {
    name: `without-${name}`,
    setup(build) {
      build.onLoad({ filter: new RegExp(`/${file}$`) }, ({ path }) => {
        const parts = readFileSync(path, 'utf8').split(replace[0]);
        if (parts.length !== 2) throw new Error(`${file} must hold \`${replace[0]}\` once. Update mutations.js.`);
        return { contents: parts.join(replace[1]), loader: 'ts' };
      });
    },
  };
}
