/** The HTTP server that `opencode acp` always opens. Whoever reaches it can run commands, so it gets a password. */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { type AddressInfo, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Place } from '../common/adapter.ts';
import { CliFailure } from '../common/failure.ts';
import { LineSplitter, parseJsonLine } from '../process/lines.ts';

const HOST = '127.0.0.1';
const USER = 'squad';
const REQUEST_TIMEOUT_MS = 60_000;

export class Server {
  private readonly password = randomBytes(24).toString('base64url');

  private constructor(
    private readonly port: number,
    private readonly cwd: string,
  ) {}

  /** Over ACP opencode does not tell its port, so it is given a free one. */
  static async reserve(cwd: string): Promise<Server> {
    const holder = createServer().listen(0, HOST);
    await once(holder, 'listening');
    const { port } = holder.address() as AddressInfo;
    await once(holder.close(), 'close');
    return new Server(port, cwd);
  }

  /** The flags win over a config that would open the server to the network. */
  serving<T extends Place>(place: T, env: Record<string, string>): T {
    // opencode talks to itself through this server, and would do so by way of the user's proxy.
    const noProxy = [place.env.no_proxy ?? place.env.NO_PROXY, HOST].filter(Boolean).join(',');
    return {
      ...place,
      command: [...place.command, 'acp', `--hostname=${HOST}`, `--port=${this.port}`, '--mdns=false'],
      env: {
        ...place.env,
        ...env,
        NO_PROXY: noProxy,
        no_proxy: noProxy,
        OPENCODE_SERVER_USERNAME: USER,
        OPENCODE_SERVER_PASSWORD: this.password,
      },
    };
  }

  async call<T>(method: string, path: string, body?: object): Promise<T> {
    return JSON.parse(await text(await this.send(method, path, body, AbortSignal.timeout(REQUEST_TIMEOUT_MS))));
  }

  /** Resolves once events flow, which they do until opencode ends. */
  async listen<T>(onEvent: (event: T) => void): Promise<void> {
    const stream = await this.send('GET', '/event');
    const lines = new LineSplitter((line) => {
      const event = line.startsWith('data:') && parseJsonLine<T>(line.slice('data:'.length));
      if (event) onEvent(event);
    });
    stream.on('data', (chunk) => lines.push(chunk)).on('error', () => {});
  }

  private async send(method: string, path: string, body?: object, signal?: AbortSignal): Promise<IncomingMessage> {
    const outgoing = request({
      host: HOST,
      port: this.port,
      method,
      path: `${path}?directory=${encodeURIComponent(this.cwd)}`,
      auth: `${USER}:${this.password}`,
      headers: { 'content-type': 'application/json' },
      agent: false,
      signal,
    });
    outgoing.on('error', () => {}).end(body && JSON.stringify(body));
    const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
    const { statusCode: status = 500 } = response;
    if (status < 300) return response;
    const message = `opencode answered ${method} ${path} with ${status}: ${await text(response)}`;
    throw new CliFailure({ kind: status < 500 ? 'invalid' : 'transient', message });
  }
}
