import type { Home } from '../../engine/base/home.ts';
import type { Engine } from '../../engine/core/engine.ts';
import { type Client, openClient } from '../../workers/client.ts';
import type { StackOptions } from '../../workers/stack/stack.ts';

/** An engine ends with its supervisor. The server outlives both, so the next request starts them again. */
export class Engines {
  private client?: Promise<Client>;

  constructor(
    private readonly home: Home,
    first: Client,
    private readonly options: StackOptions,
  ) {
    this.keep(Promise.resolve(first));
  }

  async current(): Promise<Engine> {
    return (await (this.client ?? this.keep(openClient(this.home, this.options)))).engine;
  }

  async close(): Promise<void> {
    (await this.client?.catch(() => undefined))?.close();
  }

  private keep(client: Promise<Client>): Promise<Client> {
    const forget = () => {
      this.client = undefined;
    };
    void client.then(({ stack }) => stack.stopped).then(forget, forget);
    this.client = client;
    return client;
  }
}
