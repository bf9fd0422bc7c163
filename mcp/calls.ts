import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type {
  CallToolRequest,
  CallToolResult,
  ServerNotification,
  ServerRequest,
} from '@modelcontextprotocol/sdk/types.js';
import { within } from '../adapters/process/within.ts';
import { processCaller } from '../client/caller.ts';
import { finishedJobsIn, LocalClient } from '../client/local.ts';
import { CallOrder, Home, inWords, problemOf, SquadError, textInWords } from '../engine/base/index.ts';
import type { Caller } from '../engine/model/index.ts';
import { isReadOnlyMainAgent, mainAgent, maxWaitMs } from './main-agents.ts';
import { Progress } from './progress.ts';
import { bounded } from './results/bound.ts';
import { toolResult } from './results/envelope.ts';
import { withNotices } from './results/notices.ts';
import { shrink } from './results/shrink.ts';
import { toolNamed } from './tools/table.ts';
import type { Tool } from './tools/tool.ts';
import { TOOL_WORDING } from './wording.ts';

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

/** One main agent's tool calls, and the connection to the stack that they share. */
export class Calls {
  private readonly home = Home.of(process.env);
  private readonly running = new Map<AbortController, Promise<unknown>>();
  /** The jobs that each call waits for. */
  private readonly awaited = new Map<AbortSignal, string[]>();
  private readonly order = new CallOrder();
  /** The client starts the stack only for a call, so an idle MCP server leaves it down after `squad down`. */
  private readonly client = new LocalClient(this.home, {
    env: process.env,
    notify: (text) => console.error(textInWords(text, TOOL_WORDING)),
    reconnects: true,
  });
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
      .catch((error) =>
        toolResult({ error: shrink({ error: inWords(problemOf(error), TOOL_WORDING) }).value.error }, true),
      )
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
    const { self } = this;
    const startMs = Math.min(Math.max(limitMs, START_MS.least), START_MS.most);
    await this.connect(began + startMs - performance.now());
    const caller: Caller = {
      ...self,
      agent: mainAgent(this.clientName, process.env, _meta),
      // A subagent is bound by its own level, which its CLI need not know.
      isReadOnly: !self.subagentId && isReadOnlyMainAgent(this.clientName, _meta),
      signal,
      sentAt,
      onAccepted,
      // The main agent's clock has run since the call came, through the start of the stack and the checks.
      get maxWaitMs() {
        return Math.max(0, deadline - performance.now());
      },
      onWait: (jobIds) => {
        this.awaited.set(signal, jobIds);
        progress?.follow(this.client.as({ caller: self, wording: TOOL_WORDING }), jobIds);
      },
    };
    const squad = this.client.as({ caller, wording: TOOL_WORDING });
    try {
      const { value, failed } = await tool.run(squad, args);
      this.awaited.delete(signal);
      // A call that was cancelled reaches nobody, so it must not use any notice up.
      const told = signal.aborted ? value : await withNotices(squad, args, value, [...this.awaited.values()].flat());
      const fitted = await bounded(squad, told);
      const job_ids = finishedJobsIn(fitted);
      if (job_ids.length > 0) await squad.jobs.markSeen({ job_ids }).catch(() => {});
      return toolResult(fitted, failed);
    } finally {
      this.awaited.delete(signal);
    }
  }

  private async connect(timeoutMs: number): Promise<void> {
    if (await within(timeoutMs, this.client.stack())) return;
    throw new SquadError(
      'store_unavailable',
      'Squad is still starting; the first time, it may have to fetch Redis. This call did nothing.',
      'Make the same call again.',
    );
  }
}
