import type { Place } from '../common/adapter.ts';
import { CliProcess } from '../process/cli-process.ts';
import { Requests } from '../process/requests.ts';
import type { Message } from './protocol.ts';

/** Commands to one pi process, and all that it says. */
export class Channel {
  readonly process: CliProcess;
  private readonly requests: Requests;

  constructor(place: Place, args: string[], onMessage: (message: Message) => void) {
    this.process = new CliProcess(place, ['--mode', 'rpc', ...args]);
    this.requests = new Requests(this.process);
    this.process.onJson<Message>((message) => {
      if (message.type === 'response') this.requests.settle(message.id, message.data ?? {}, message.error);
      onMessage(message);
    });
  }

  command<T>(type: string, fields: object = {}): Promise<T> {
    return this.requests.send((id) => this.process.sendJson({ id, type, ...fields }));
  }

  answer(id: string, fields: object): void {
    this.process.sendJson({ type: 'extension_ui_response', id, ...fields });
  }
}
