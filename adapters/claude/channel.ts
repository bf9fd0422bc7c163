import type { Image, Launch, Place } from '../common/adapter.ts';
import { CliProcess } from '../process/cli-process.ts';
import { Requests } from '../process/requests.ts';
import type { Message, ToolRequest } from './protocol.ts';

const STREAM_ARGUMENTS = ['--print', '--verbose', '--input-format=stream-json', '--output-format=stream-json'];

/** Messages and control requests to and from one Claude Code process. */
export class Channel {
  readonly process: CliProcess;
  onMessage: (message: Message) => void = () => {};
  /** Resolves with undefined for a request that it does not know. */
  onRequest: (request: ToolRequest) => Promise<object | undefined> = async () => undefined;
  private readonly requests: Requests;

  constructor(place: Place & Pick<Launch, 'untrusted'>, args: string[]) {
    const env = {
      // Work sent to the background would outlast the turn that is reported as done.
      CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
      ...place.env,
      // A schedule that an earlier session saved would start turns that belong to no job.
      CLAUDE_CODE_DISABLE_CRON: '1',
      // A prompt holds attached and piped text, in which `@path` must not send that file to the model.
      CLAUDE_CODE_DISABLE_FILE_MENTIONS: '1',
      ...(place.untrusted && { CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1' }),
      // See error-log.ts.
      CLAUDE_CODE_DEBUG_LOG_LEVEL: 'error',
      // Its own ten retries take three minutes, even for a wrong key.
      CLAUDE_CODE_MAX_RETRIES: '2',
      // A turn reported as done must be on disk, should the process be killed right after.
      CLAUDE_CODE_EAGER_FLUSH: '1',
      // As root it bypasses its permissions only when it is told that something else confines it.
      ...(place.wrapper && { IS_SANDBOX: '1' }),
    };
    this.process = new CliProcess({ ...place, env }, [...STREAM_ARGUMENTS, ...args]);
    this.requests = new Requests(this.process);
    this.process.onJson<Message>((message) => this.receive(message));
  }

  control<T>(request: { subtype: string; [field: string]: unknown }): Promise<T> {
    return this.requests.send((id) => this.process.sendJson({ type: 'control_request', request_id: id, request }));
  }

  say(uuid: string, text: string, images: Image[]): void {
    // `client_composed` keeps a slash command from running. It also skips reminders, so other prompts go without.
    const literal = text.trimStart().startsWith('/') && { client_composed: true };
    const blocks = images.map(({ mediaType, base64 }) => ({
      type: 'image',
      source: { type: 'base64', media_type: mediaType, data: base64 },
    }));
    const content = blocks.length > 0 ? [...blocks, { type: 'text', text }] : text;
    this.process.sendJson({ type: 'user', uuid, message: { role: 'user', content }, ...literal });
  }

  private receive(message: Message): void {
    if (message.type === 'control_response') {
      this.requests.settle(message.response.request_id, message.response.response, message.response.error);
    } else if (message.type === 'control_request') void this.answer(message.request_id, message.request);
    else this.onMessage(message);
  }

  private async answer(id: string, request: ToolRequest): Promise<void> {
    const response = await this.onRequest(request).catch(() => undefined);
    const outcome = response
      ? { subtype: 'success', response }
      : { subtype: 'error', error: `Squad cannot answer ${request.subtype}` };
    this.process.sendJson({ type: 'control_response', response: { request_id: id, ...outcome } });
  }
}
