import {
  type AnyMessage,
  type ClientConnection,
  type CreateElicitationRequest,
  type CreateElicitationResponse,
  client,
  type InitializeResponse,
  methods,
  PROTOCOL_VERSION,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionNotification,
  type Stream,
  type WriteTextFileRequest,
} from '@agentclientprotocol/sdk';
import type { Place } from '../common/adapter.ts';
import { CliFailure, invalid } from '../common/failure.ts';
import { CliProcess } from '../process/cli-process.ts';
import { within } from '../process/within.ts';
import { AgentError } from './errors.ts';
import { readText, writeText } from './files.ts';
import { PERMISSION_CANCELLED } from './permissions.ts';
import type { Traits } from './traits.ts';

const SETUP_TIMEOUT_MS = 60_000;
const QUEUED_MESSAGES = 64;

export const FORM_CANCELLED: CreateElicitationResponse = { action: 'cancel' };

export interface Handlers {
  update(notification: SessionNotification): void;
  permission(request: RequestPermissionRequest): Promise<RequestPermissionResponse>;
  form(request: CreateElicitationRequest): Promise<CreateElicitationResponse>;
  ownEvent(event: unknown): void;
  owns(path: string): boolean;
  mayWrite(request: WriteTextFileRequest): Promise<boolean>;
}

/** An ACP agent's process. Its requests reject only with a `CliFailure`. */
export class AgentConnection {
  readonly process: CliProcess;
  handlers?: Handlers;
  private readonly link: ClientConnection;

  constructor(
    place: Place,
    readonly traits: Traits,
    private readonly servesFiles = false,
  ) {
    this.process = new CliProcess(place);
    const { session, elicitation, fs } = methods.client;
    const app = client({ name: 'squad' })
      .onNotification(session.update, ({ params }) => this.handlers?.update(params))
      .onRequest(session.requestPermission, ({ params }) => this.handlers?.permission(params) ?? PERMISSION_CANCELLED)
      .onRequest(elicitation.create, ({ params }) => this.handlers?.form(params) ?? FORM_CANCELLED);
    if (servesFiles) {
      app
        .onRequest(fs.readTextFile, ({ params }) => readText(params.path, this.handlers?.owns(params.path) === true))
        .onRequest(fs.writeTextFile, async ({ params }) =>
          writeText(params, (await this.handlers?.mayWrite(params)) === true),
        );
    }
    if (traits.ownEvents) {
      const unchecked = (params: unknown) => params;
      app.onNotification(traits.ownEvents.method, unchecked, ({ params }) => this.handlers?.ownEvent(params));
    }
    this.link = app.connect(messageStream(this.process));
    const { loginPrompt, label } = traits;
    if (loginPrompt) {
      this.process.child.stdout.on('data', (output: Buffer) => {
        if (loginPrompt.test(String(output)))
          this.process.killFor({ kind: 'auth', message: `${label} asks for a login` });
      });
    }
  }

  async initialize(): Promise<InitializeResponse> {
    const greeting = await this.setUp<InitializeResponse>(methods.agent.initialize, {
      protocolVersion: PROTOCOL_VERSION,
      clientCapabilities: {
        elicitation: { form: {} },
        session: { compaction: {}, notices: {} },
        ...(this.servesFiles && { fs: { readTextFile: true, writeTextFile: true } }),
        _meta: this.traits.ownEvents?.subscription,
      },
    });
    if (greeting.protocolVersion === PROTOCOL_VERSION) return greeting;
    throw invalid(`${this.traits.label} speaks ACP version ${greeting.protocolVersion}, not ${PROTOCOL_VERSION}`);
  }

  async request<T>(method: string, params: object): Promise<T> {
    try {
      return ((await this.link.agent.request(method, params)) ?? {}) as T;
    } catch (error) {
      if (error instanceof RequestError) throw new AgentError(error);
      // Without its connection an agent is of no use, even if it still runs.
      await this.process.stop();
      throw new CliFailure(await this.process.failure());
    }
  }

  /** A request that no turn's deadline covers. */
  async setUp<T>(method: string, params: object): Promise<T> {
    const { label, setupTimeoutMs = SETUP_TIMEOUT_MS } = this.traits;
    const answer = await within(setupTimeoutMs, this.request<T>(method, params));
    if (answer !== undefined) return answer;
    const message = `${label} did not answer ${method} in ${setupTimeoutMs / 1000} s`;
    if (method === methods.agent.initialize) throw invalid(`${message}. Check that its command starts it in ACP mode`);
    throw new CliFailure({ kind: 'transient', message });
  }

  async cancel(sessionId: string): Promise<void> {
    // This fails only if the agent has ended, which ends the turn too.
    await this.link.agent.notify(methods.agent.session.cancel, { sessionId }).catch(() => {});
  }
}

/** Unlike the SDK's `ndJsonStream`, this passes over banners and log lines instead of answering them with errors. */
function messageStream(cli: CliProcess): Stream {
  const { stdout } = cli.child;
  let isOpen = true;
  let isRunning = true;
  const readable = new ReadableStream<AnyMessage>(
    {
      start(queue) {
        cli.onJson<AnyMessage>((message) => {
          if (!isOpen || message.jsonrpc !== '2.0') return;
          queue.enqueue(message);
          if (isRunning && (queue.desiredSize ?? 0) <= 0) stdout.pause();
        });
        cli.child.once('exit', () => {
          isRunning = false;
          stdout.resume();
        });
        void cli.exited.then(() => {
          if (isOpen) queue.close();
          isOpen = false;
        });
      },
      pull: () => void stdout.resume(),
      cancel() {
        isOpen = false;
      },
    },
    { highWaterMark: QUEUED_MESSAGES },
  );
  return { readable, writable: new WritableStream({ write: (message) => cli.sendJson(message) }) };
}
