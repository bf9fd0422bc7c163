/** `parallel` and `pipeline`, as Claude Code's dialect has them. */

import { MAX_LIST_ITEMS, shown } from '../../../engine/base/index.ts';
import type { Thrown } from '../../../engine/model/index.ts';
import { hashOfContent } from './branch.ts';
import type { ProgramScope } from './scope.ts';

/** What the language throws at a mistake. Any other throw is how a script in the dialect drops an item on purpose. */
const MISTAKES = ['TypeError', 'ReferenceError', 'RangeError', 'SyntaxError'];

type Work = (...args: unknown[]) => unknown;

export function flowFunctions({ execution, realm, form }: ProgramScope) {
  function listOf(name: string, given: unknown, what: string): unknown[] {
    if (!Array.isArray(given)) throw new realm.TypeError(`${name}() takes a list of ${what}, not ${shown(given)}.`);
    if (given.length <= MAX_LIST_ITEMS) return [...given];
    const sizes = `${given.length.toLocaleString('en')} items; the limit is ${MAX_LIST_ITEMS.toLocaleString('en')}`;
    throw new realm.Error(`${name}() was given ${sizes}.`);
  }

  function functionsOf(name: string, list: unknown[]): Work[] {
    if (list.every((item) => typeof item === 'function')) return list as Work[];
    throw new realm.TypeError(`${name}() takes functions, such as () => agent(…), and not what they return.`);
  }

  /** Does a thunk's or an item's work in a branch of its own. If that throws, it gives null. */
  async function inBranch(name: string, title: string, work: () => unknown): Promise<unknown> {
    const { here } = execution;
    const failures: Thrown[] = [];
    try {
      return await execution.at({ ...here, branch: here.branch.branch(name), failures }, work);
    } catch (error) {
      const thrown = execution.describe(error);
      const isMistake =
        form === 'module' ||
        execution.childFailures.has(error) ||
        MISTAKES.includes((error as Error | undefined)?.name ?? '');
      execution.log(`${title} gave null. ${thrown.message}`, thrown.stack);
      if (thrown.step || isMistake) execution.unheeded.push(...(thrown.step ? [] : failures), thrown);
      else if (failures.length > 0) execution.unheeded.push(...failures);
      else
        execution.notice('dropped', `${title} gave null, and the log has any others. ${thrown.message}`, thrown.stack);
      return null;
    }
  }

  return {
    async parallel(given: unknown) {
      const thunks = functionsOf('parallel', listOf('parallel', given, 'functions'));
      const results = thunks.map((thunk, index) => inBranch(`${index}`, `parallel[${index}]`, () => thunk()));
      return realm.Array.from(await Promise.all(results));
    },

    async pipeline(given: unknown, ...rest: unknown[]) {
      const items = listOf('pipeline', given, 'items');
      const stages = functionsOf('pipeline', rest);
      const seen = new Map<string, number>();
      const results = items.map((item, index) => {
        // An item's branch is named by the item, so that its steps are known again when the list has changed.
        const name = nameOf(item) ?? `${index}`;
        seen.set(name, (seen.get(name) ?? 0) + 1);
        return inBranch(`${name}.${seen.get(name)}`, `pipeline[${index}]`, async () => {
          let value = item;
          for (const stage of stages) if (value !== null) value = await stage(value, item, index);
          return value;
        });
      });
      return realm.Array.from(await Promise.all(results));
    },
  };
}

/** Undefined for an item that JSON cannot hold. */
function nameOf(item: unknown): string | undefined {
  try {
    return hashOfContent(item);
  } catch {
    return undefined;
  }
}
