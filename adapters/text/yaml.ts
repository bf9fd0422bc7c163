/** Loads YAML with js-yaml, within limits that keep a small file from becoming a huge value. */
import * as yaml from 'js-yaml';

/** js-yaml has these, and its published types do not. */
declare module 'js-yaml' {
  const types: Record<'null' | 'merge' | 'bool' | 'int' | 'float', yaml.Type>;
  interface LoadOptions {
    maxDepth?: number;
    maxTotalMergeKeys?: number;
  }
}

/** The most that a document may hold with its aliases written out. Keys count as values. */
const MAX_EXPANDED = { values: 500_000, characters: 10_000_000 };

const { types } = yaml;
const TYPED = yaml.CORE_SCHEMA.extend({ implicit: [types.merge] });

/** In this schema numbers and flags stay the text that was typed, so that `model: 4.10` keeps its zero. */
export const AS_TYPED = yaml.FAILSAFE_SCHEMA.extend({
  implicit: [types.null, types.merge],
  explicit: [types.bool, types.int, types.float],
});

/** Throws a `YAMLException` for a text that is not valid or is over a limit. */
export function loadYaml(text: string, options: yaml.LoadOptions = {}): unknown {
  const measure = expansionLimit();
  return yaml.load(text, {
    schema: TYPED,
    // A document may nest 100 levels. The library counts the document and the innermost value as two more.
    maxDepth: 102,
    maxTotalMergeKeys: MAX_EXPANDED.values,
    ...options,
    listener(event, state) {
      measure(event, state);
      options.listener?.call(state, event, state);
    },
  });
}

/**
 * Gives a listener that adds up the size of a document as it loads. js-yaml shares the value of an alias and so needs
 * no limit on them, but whatever reads the result visits each repetition.
 */
function expansionLimit() {
  const total = { values: 0, characters: 0 };
  const opened: (typeof total)[] = [];
  const sizes = new WeakMap<object, typeof total>();
  return (event: yaml.EventType, { kind, result, line }: yaml.State): void => {
    if (event === 'open') return void opened.push({ ...total });
    const before = opened.pop() ?? total;
    const refusal = (reason: string) => new yaml.YAMLException(reason, { line, column: 0 } as yaml.Mark);
    if (total.values === before.values) {
      const isAliasOfCollection = !kind && result instanceof Object;
      const size = isAliasOfCollection
        ? sizes.get(result)
        : { values: 1, characters: typeof result === 'string' ? result.length : 0 };
      if (!size) throw refusal('this alias is inside the value that it names');
      total.values += size.values;
      total.characters += size.characters;
    } else total.values += 1;
    if (result instanceof Object && !sizes.has(result))
      sizes.set(result, { values: total.values - before.values, characters: total.characters - before.characters });
    for (const unit of ['values', 'characters'] as const) {
      if (total[unit] > MAX_EXPANDED[unit])
        throw refusal(`the document exceeded ${MAX_EXPANDED[unit].toLocaleString('en')} ${unit}, counting its aliases`);
    }
  };
}
