import { CliFailure } from '../common/failure.ts';
import type { CliProcess } from './cli-process.ts';
import { within } from './within.ts';

const QUERY_TIMEOUT_MS = 30_000;

/** A CLI's refusal of one request, as opposed to its death. */
export class Refusal extends Error {}

/** Requests that await a CLI's reply. When the CLI ends, each fails with the cause. */
export class Requests {
  private readonly waiting = new Map<string, { resolve(value: unknown): void; reject(error: Error): void }>();
  private count = 0;
  private ended?: CliFailure;

  constructor(cli: CliProcess) {
    void cli.failure().then((failure) => {
      this.ended = new CliFailure(failure);
      for (const { reject } of this.waiting.values()) reject(this.ended);
      this.waiting.clear();
    });
  }

  send<T>(write: (id: string) => void): Promise<T> {
    if (this.ended) return Promise.reject(this.ended);
    const id = `squad-${++this.count}`;
    return new Promise((resolve, reject) => {
      this.waiting.set(id, { resolve, reject });
      write(id);
    });
  }

  settle(id: string, result: unknown, refusal?: string): void {
    const request = this.waiting.get(id);
    this.waiting.delete(id);
    if (refusal === undefined) request?.resolve(result);
    else request?.reject(new Refusal(refusal));
  }
}

/** Bounds a side query, such as a model list, which no turn's deadline covers. */
export async function answeredInTime<T>(label: string, query: Promise<T>): Promise<T> {
  const answer = await within(QUERY_TIMEOUT_MS, query);
  if (answer !== undefined) return answer;
  throw new CliFailure({ kind: 'transient', message: `${label} gave no answer in ${QUERY_TIMEOUT_MS / 1000} s` });
}
