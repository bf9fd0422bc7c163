import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type {
  CallToolRequest,
  CallToolResult,
  ServerNotification,
  ServerRequest,
} from '@modelcontextprotocol/sdk/types.js';
import { within } from '../adapters/process/within.ts';
import { CallOrder } from '../engine/base/call-order.ts';
import { problemOf, SquadError } from '../engine/base/errors.ts';
import { Home } from '../engine/base/home.ts';
import type { Engine } from '../engine/core/engine.ts';
import { markSeen, resultsIn } from '../engine/core/seen.ts';
import type { Caller } from '../engine/model/caller.ts';
import { explainStoreError } from '../engine/store/connection.ts';
import { type Client, openClient, processCaller } from '../workers/client.ts';
import { isReadOnlyMainAgent, mainAgent, maxWaitMs } from './main-agents.ts';
import { Progress } from './progress.ts';
import { bounded } from './results/bound.ts';
import { toolResult } from './results/envelope.ts';
import { withNotices } from './results/notices.ts';
import { shrink } from './results/shrink.ts';
import { toolNamed } from './tools/table.ts';
import type { Tool } from './tools/tool.ts';

type Params = CallToolRequest['params'];
type Request = RequestHandlerExtra<ServerRequest, ServerNotification>;

/** One tool call on its way. */
interface Call extends Required<Pick<Caller, 'sentAt' | 'signal' | 'onAccepted'>> {
  /** When it arrived, by the monotonic clock. */
  began: number;
  progress?: Progress;
}

/** How long a call waits for the stack to start, however its other waits are set. */
const START_MS = { least: 20_000, most: 600_000 };

/** One host's tool calls, and the connection to the stack that they share. */
export class Calls {
  private readonly home = Home.of(process.env);
  private readonly running = new Map<AbortController, Promise<unknown>>();
  /** The jobs that each call waits for. */
  private readonly awaited = new Map<AbortSignal, string[]>();
  private readonly order = new CallOrder();
  private client?: Promise<Client>;
  private self?: Caller;

  constructor(
    private readonly clientName: string,
    private readonly tools: Tool[],
  ) {}

  answer(params: Params, request: Request): Promise<CallToolResult> {
    const wait = new AbortController();
    if (request.signal.aborted) wait.abort();
    request.signal.addEventListener('abort', () => wait.abort());
    const progressToken = params._meta?.progressToken;
    const progress =
      progressToken === undefined
        ? undefined
        : new Progress((step) =>
            request.sendNotification({ method: 'notifications/progress', params: { progressToken, ...step } }),
          );
    const arrival = { sentAt: Date.now(), began: performance.now(), signal: wait.signal, progress };
    const answered = this.order
      .enter((onAccepted) => this.run(params, { ...arrival, onAccepted }))
      .catch((error) => toolResult({ error: shrink({ error: problemOf(error) }).value.error }, true))
      .finally(() => {
        progress?.stop();
        this.running.delete(wait);
      });
    this.running.set(wait, answered);
    return answered;
  }

  isBusy(): boolean {
    return this.running.size > 0;
  }

  async finish(): Promise<void> {
    for (const wait of this.running.keys()) wait.abort();
    await Promise.all(this.running.values());
  }

  private async run({ name, arguments: args, _meta }: Params, { sentAt, began, signal, progress, onAccepted }: Call) {
    const tool = toolNamed(this.tools, name);
    // A call that only reads sees all that came before it, and holds up nothing.
    if (tool.effect === 'reads') onAccepted();
    const limitMs = maxWaitMs(this.clientName, process.env);
    const deadline = began + limitMs;
    this.self ??= processCaller(this.home);
    const startMs = Math.min(Math.max(limitMs, START_MS.least), START_MS.most);
    const engine = await this.connect(began + startMs - performance.now());
    const caller: Caller = {
      ...this.self,
      agent: mainAgent(this.clientName, process.env, _meta),
      // A subagent is bound by its own level, which its CLI need not know.
      isReadOnly: !this.self.subagentId && isReadOnlyMainAgent(this.clientName, _meta),
      signal,
      sentAt,
      onAccepted,
      // The host's clock has run since the call came, through the start of the stack and the checks.
      get maxWaitMs() {
        return Math.max(0, deadline - performance.now());
      },
      onWait: (jobIds) => {
        this.awaited.set(signal, jobIds);
        progress?.follow(engine, jobIds);
      },
    };
    try {
      const { value, failed } = await tool.run(engine, caller, args);
      this.awaited.delete(signal);
      // A call that was cancelled reaches nobody, so it must not use any notice up.
      const told = signal.aborted
        ? value
        : await withNotices(engine, caller, args, value, [...this.awaited.values()].flat());
      const fitted = await bounded(engine, caller, told);
      await markSeen(engine, caller, resultsIn(fitted));
      return toolResult(fitted, failed);
    } catch (error) {
      throw explainStoreError(engine.store, error);
    } finally {
      this.awaited.delete(signal);
    }
  }

  /** Only a call starts the stack, so an idle shim leaves it down after `squad down`. */
  private async connect(timeoutMs: number): Promise<Engine> {
    if (!this.client) {
      this.client = openClient(this.home, { env: process.env, notify: (text) => console.error(text) });
      const forget = () => {
        this.client = undefined;
      };
      void this.client.then(({ stack }) => stack.stopped).then(forget, forget);
    }
    const client = await within(timeoutMs, this.client);
    if (client) return client.engine;
    throw new SquadError(
      'store_unavailable',
      'Squad is still starting; the first time, it may have to fetch Redis. This call did nothing.',
      'Make the same call again.',
    );
  }
}
