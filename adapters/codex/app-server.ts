import type { Place } from '../common/adapter.ts';
import { CliProcess } from '../process/cli-process.ts';
import { Requests } from '../process/requests.ts';
import type { Notification, ServerRequest } from './protocol.ts';
import { Warnings } from './warnings.ts';

interface Message {
  id?: string | number;
  method?: string;
  params?: object;
  result?: unknown;
  error?: { message: string };
}

const METHOD_NOT_FOUND = -32601;

/** JSON-RPC with one `codex app-server` process. */
export class AppServer {
  readonly process: CliProcess;
  readonly warnings = new Warnings();
  onNotification: (notification: Notification) => void = () => {};
  /** Resolves with undefined for a request that it does not know. */
  onRequest: (request: ServerRequest) => Promise<object | undefined> = async () => undefined;
  private readonly requests: Requests;

  constructor(place: Place) {
    this.process = new CliProcess(place, ['app-server']);
    this.requests = new Requests(this.process);
    this.process.onJson<Message>((message) => this.receive(message));
  }

  async initialize(): Promise<void> {
    // Ending a turn's shell commands is part of the experimental API.
    await this.call('initialize', {
      clientInfo: { name: 'squad', version: '1' },
      capabilities: { experimentalApi: true },
    });
    this.process.sendJson({ method: 'initialized' });
  }

  call<T>(method: string, params: object): Promise<T> {
    return this.requests.send((id) => this.process.sendJson({ id, method, params }));
  }

  private receive({ id, method, params = {}, result, error }: Message): void {
    if (!method) this.requests.settle(String(id), result, error?.message);
    else if (id === undefined) this.notify({ method, params } as Notification);
    else void this.answer(id, { method, params } as ServerRequest);
  }

  private notify(notification: Notification): void {
    this.warnings.note(notification);
    this.onNotification(notification);
  }

  private async answer(id: string | number, request: ServerRequest): Promise<void> {
    const result = await this.onRequest(request).catch(() => undefined);
    const error = { code: METHOD_NOT_FOUND, message: `Squad cannot answer ${request.method}` };
    this.process.sendJson(result ? { id, result } : { id, error });
  }
}
