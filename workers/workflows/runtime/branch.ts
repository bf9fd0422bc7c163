import { digest, isMap } from '../../../engine/base/index.ts';
import type { StepKind } from '../../../engine/model/index.ts';

/**
 * A branch is one line of a script's work: the top level, a thunk of `parallel`, an item of `pipeline` or a child
 * workflow. Each counts its equal calls and draws its random numbers apart, so that neither depends on how the
 * branches happen to interleave.
 */
export class Branch {
  private readonly counts = new Map<string, number>();
  private readonly below = new Map<string, Branch>();
  private state?: number;

  constructor(
    private readonly seed: string,
    readonly path = '',
  ) {}

  branch(name: string): Branch {
    const branch = this.below.get(name) ?? new Branch(this.seed, `${this.path}/${name}`);
    this.below.set(name, branch);
    return branch;
  }

  /** The id of the next call with this content. */
  idFor(kind: StepKind, content: string): string {
    const count = (this.counts.get(content) ?? 0) + 1;
    this.counts.set(content, count);
    return `${kind}-${digest(`${this.path} ${content} ${count}`, 12)}`;
  }

  /** From 0 up to 1. A counter that steps by the golden ratio is scrambled by two multiplications. */
  random(): number {
    this.state = ((this.state ?? Number.parseInt(digest(`${this.seed} ${this.path}`, 8), 16)) + 0x9e3779b9) | 0;
    let bits = this.state;
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }
}

/** A hash that is the same for equal JSON, whatever the order of its keys. */
export function hashOfContent(value: unknown): string {
  const sorted = (_key: string, part: unknown) =>
    isMap(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part;
  return digest(JSON.stringify(value, sorted) ?? '', 24);
}
