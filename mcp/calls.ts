import { randomUUID } from 'node:crypto';
import type { CallToolRequest, CallToolResult, InputRequiredResult, ServerContext } from '@modelcontextprotocol/server';
import type { Squad } from '../client/index.ts';
import { CallOrder, SquadError } from '../engine/base/index.ts';
import { type Delivery, errorResult } from './delivery.ts';
import type { Host } from './host.ts';
import type { Link } from './link.ts';
import { isOwnDecline, maxWaitMs } from './main-agents.ts';
import { type Forms, formsFor, inputRequestsOf, isAnyDeclined, storeAnswers } from './permission-forms.ts';
import { Progress } from './progress.ts';
import type { ToolAnswer } from './results/answer.ts';
import { standingOfJobs } from './results/jobs.ts';
import { withWorkIds } from './task-ids.ts';
import type { Tasks } from './tasks.ts';
import { toolNamed } from './tools/table.ts';
import type { Tool } from './tools/tool.ts';

type Params = CallToolRequest['params'];
type Result = CallToolResult | InputRequiredResult;

/** One request for a tool, on its way. */
interface Call {
  params: Params;
  host: Host;
  request: ServerContext['mcpReq'];
  squad: Squad;
  signal: AbortSignal;
  /** How much longer the host can be kept waiting. */
  leftMs(): number;
  /** Lets the calls after this one start. */
  onAccepted(): void;
}

/** How far a call has got. It outlasts the request where the host must send the call again with the user's answers. */
interface Stage {
  answer: ToolAnswer;
  /** How often the user has been asked in this call. */
  rounds: number;
  notices: string[];
  /** The user left a form unanswered, so this call asks no more. */
  isDismissed?: boolean;
}

/** The forms that a call has given the host. */
interface Asked {
  tool: string;
  stage: Stage;
  forms: Forms;
  /** When, by the monotonic clock. */
  at: number;
}

/** How long a call waits for the stack to start, however its other waits are set. */
const START_MS = { least: 20_000, most: 600_000 };
/** How often one call asks the user. Hosts give up on a call that keeps asking, the SDK's client after ten rounds. */
const MAX_ROUNDS = 5;

const FOLLOWED = 'It goes on in a background task, which will wake you. Do not send it again.';
const LEFT_OPEN =
  'It waits for a permission that only the user can give. Tell them. When they are ready, wait_subagent with job_id asks them.';
const ASKS_AGAIN =
  'It has another permission request for the user. Wait for it again, with wait_subagent or get_tasks.';

/** One main agent's tool calls. */
export class Calls {
  private readonly running = new Map<AbortController, Promise<unknown>>();
  private readonly order = new CallOrder();
  /**
   * The calls that wait for forms to come back, by their `requestState`. That is a random key and nothing more, so
   * whatever a host sends as one can name only forms that this server really gave it.
   */
  private readonly asking = new Map<unknown, Asked>();

  constructor(
    private readonly tools: Tool[],
    private readonly link: Link,
    private readonly delivery: Delivery,
    private readonly tasks: Tasks,
  ) {}

  answer(params: Params, host: Host, request: ServerContext['mcpReq']): Promise<Result> {
    const wait = new AbortController();
    const { signal } = wait;
    if (request.signal.aborted) wait.abort();
    request.signal.addEventListener('abort', () => wait.abort());
    const progressToken = request._meta?.progressToken;
    const progress =
      progressToken === undefined
        ? undefined
        : new Progress((step) =>
            request.notify({ method: 'notifications/progress', params: { progressToken, ...step } }),
          );
    const [sentAt, began] = [Date.now(), performance.now()];

    const run = async (onAccepted: () => void) => {
      const tool = toolNamed(this.tools, params.name);
      // A call that only reads sees all that came before it, and holds up nothing.
      if (tool.effect === 'reads') onAccepted();
      const limitMs = maxWaitMs(host.name, process.env);
      // The main agent's clock has run since the call came, through the start of the stack and the checks.
      const leftMs = () => Math.max(0, began + limitMs - performance.now());
      const squad = this.link.asModel(host, {
        signal,
        sentAt,
        onAccepted,
        get maxWaitMs() {
          return leftMs();
        },
        onWait: (jobIds) => {
          this.delivery.awaited.set(signal, jobIds);
          progress?.follow(this.link.asOnlooker(), jobIds);
        },
      });
      await this.link.open(began + Math.min(Math.max(limitMs, START_MS.least), START_MS.most) - performance.now());
      return this.run(tool, { params, host, request, squad, signal, leftMs, onAccepted });
    };

    const answered = this.order
      .enter(run)
      .catch(errorResult)
      .finally(() => {
        progress?.stop();
        this.delivery.awaited.delete(signal);
        this.running.delete(wait);
      });
    this.running.set(wait, answered);
    return answered;
  }

  async finish(): Promise<void> {
    for (const wait of this.running.keys()) wait.abort();
    await Promise.all(this.running.values());
  }

  private async run(tool: Tool, call: Call): Promise<Result> {
    const { params, host, request, squad } = call;
    const isSentAgain = request.requestState() !== undefined || request.inputResponses !== undefined;
    let stage = isSentAgain
      ? await this.resume(call)
      : { answer: await tool.run(squad, withWorkIds(params.arguments, this.tasks.openIds())), rounds: 0, notices: [] };
    for (;;) {
      const forms = stage.rounds < MAX_ROUNDS && this.isToAsk(call, stage) ? await this.formsOf(call, stage) : {};
      if (Object.keys(forms).length === 0) return this.conclude(call, stage);
      const asked = { tool: tool.name, stage, forms, at: performance.now() };
      if (host.isModern) {
        const requestState = randomUUID();
        this.asking.set(requestState, asked);
        return { resultType: 'input_required', inputRequests: inputRequestsOf(forms), requestState };
      }
      call.onAccepted();
      stage = await this.afterForms(call, asked, await elicit(call, forms));
    }
  }

  /** Goes on with a call that the host has sent again. Its tool has run, and must never run a second time. */
  private resume(call: Call): Promise<Stage> {
    const { request, params } = call;
    const asked = this.asking.get(request.requestState());
    if (asked?.tool !== params.name)
      throw new SquadError(
        'validation_error',
        'This server did not ask for these answers, or has had them already, so they were not taken. Work that the call began goes on.',
        'Do not send that work again. subagent {action: "status"} lists it, and wait_subagent asks the user again.',
      );
    this.asking.delete(request.requestState());
    return this.afterForms(call, asked, request.inputResponses);
  }

  private isToAsk({ host, signal }: Call, { answer, isDismissed }: Stage): boolean {
    const asks = answer.waitAgain && answer.standing?.permissions.length;
    return Boolean(asks) && !isDismissed && !signal.aborted && this.link.mayAsk(host);
  }

  private formsOf({ squad, host }: Call, { answer }: Stage): Promise<Forms> {
    return formsFor(squad, answer.standing?.permissions ?? [], host.isModern);
  }

  /** Stores the user's answers, and waits for the work that they have let go on. */
  private async afterForms(call: Call, { stage, forms, at }: Asked, given?: Record<string, unknown>): Promise<Stage> {
    const { host, signal } = call;
    const ids = Object.keys(forms);
    this.link.isUserCutOff = isAnyDeclined(ids, given) && isOwnDecline(host, performance.now() - at);
    const responses = this.link.isUserCutOff ? {} : given;
    const { unanswered, notices } = await storeAnswers(this.link.asUser(host), ids, responses);
    // With no answer there is nothing to wait for, but the request may have been answered elsewhere meanwhile.
    const squad = unanswered.length < ids.length ? call.squad : this.link.asModel(host, { maxWaitMs: 0, signal });
    return {
      answer: (await stage.answer.waitAgain?.(squad)) ?? stage.answer,
      rounds: stage.rounds + 1,
      notices: [...stage.notices, ...notices],
      isDismissed: unanswered.length > 0,
    };
  }

  /** Ends a call: as a task if its work goes on and the host takes one, and otherwise with its result. */
  private async conclude(call: Call, stage: Stage): Promise<CallToolResult> {
    const { params, host, squad, signal } = call;
    const { answer, notices } = stage;
    this.delivery.awaited.delete(signal);
    const isForTask = answer.standing?.isGoing && host.takesTasks && !this.link.isSubagent && !signal.aborted;
    const task = isForTask ? this.tasks.begin(answer, notices) : undefined;
    if (answer.answered) this.delivery.asked.delete(answer.answered);
    if (task) return { resultType: 'task', content: [], ...task };
    const next = this.nextStep(call, stage, Boolean(isForTask));
    return this.delivery.result(squad, answer, { args: params.arguments, notices, next, isLost: signal.aborted });
  }

  /** The next step, where it depends on the host and so differs from the result's own. */
  private nextStep(call: Call, stage: Stage, isFollowed: boolean): string | undefined {
    const { jobs = [], standing = standingOfJobs(jobs) } = stage.answer;
    if (standing.questions.length > 0) return undefined;
    if (this.isToAsk(call, stage)) return ASKS_AGAIN;
    if (standing.permissions.length > 0) return this.link.reachesUser(call.host) ? LEFT_OPEN : undefined;
    return isFollowed ? FOLLOWED : undefined;
  }
}

/** Asks as the older revisions do, with a request for each form. A form that outlasts the call is withdrawn. */
async function elicit({ request, signal, leftMs }: Call, forms: Forms): Promise<Record<string, unknown>> {
  const responses: Record<string, unknown> = {};
  for (const [id, form] of Object.entries(forms)) {
    if (leftMs() === 0) break;
    const response = await request.elicitInput(form, { signal, timeout: leftMs() }).catch(() => undefined);
    if (!response || response.action === 'cancel') break;
    responses[id] = response;
  }
  return responses;
}
