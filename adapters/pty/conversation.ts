import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Launch, Listener, Prompt, TurnResult } from '../common/adapter.ts';
import { invalid } from '../common/failure.ts';
import { saveStateFile } from '../common/state-file.ts';
import { WatchedConversation } from '../process/watched-conversation.ts';
import type { Policy } from './bridge.ts';
import { asArgument, runToExit } from './one-shot.ts';
import { Resident } from './resident.ts';
import { TerminalProcess } from './terminal.ts';

const PLACEHOLDER = /\{prompt(_file)?\}/g;
const SHELL = /(^|\/)(a|ba|da|k|z|fi|t?c)?sh$/;

/** A plain terminal program. It knows of earlier turns only for as long as one process lives. */
export class PtyConversation extends WatchedConversation {
  readonly nativeId: string;
  private resident?: Resident;

  constructor(
    private readonly launch: Launch,
    private readonly listener: Listener,
    private readonly policy: Policy,
    private readonly inputLine?: string,
  ) {
    super();
    this.nativeId = launch.nativeId ?? randomUUID();
  }

  protected async run({ text }: Prompt, signal: AbortSignal): Promise<TurnResult> {
    const { launch, listener, policy } = this;
    if (this.resident && !this.resident.terminal.exit) return this.resident.turn(text, signal);

    const name = `prompt-${this.nativeId}.txt`;
    if (existsSync(join(launch.stateDir, name))) {
      listener.event({ type: 'notice', text: `${launch.command[0]} was started anew, without its earlier turns.` });
    }
    const file = saveStateFile(launch, name, text);
    if (launch.command.some((word) => word.match(PLACEHOLDER))) {
      checkNoScript(launch.command);
      const fill = (word: string) => word.replace(PLACEHOLDER, (_all, isFile) => (isFile ? file : asArgument(text)));
      return runToExit({ ...launch, command: launch.command.map(fill) }, listener, policy, signal);
    }
    this.resident = new Resident(await TerminalProcess.start(launch), listener, policy, this.inputLine);
    return this.resident.turn(text, signal);
  }

  override async close(): Promise<void> {
    await this.interrupt();
    await this.resident?.terminal.stop();
    await super.close();
  }
}

/** Inside the script of `sh -c`, a prompt would run as commands however it was quoted. */
function checkNoScript(command: string[]): void {
  const shell = command.findIndex((word) => SHELL.test(word));
  const flag = command.findIndex((word, at) => at > shell && /^-[a-z]*c[a-z]*$/.test(word));
  const script = command.slice(flag + 1).find((word) => !word.startsWith('-'));
  if (shell === -1 || flag === -1 || !script?.includes('{prompt}')) return;
  const message = `a shell would run the prompt. Pass it after the script: [sh, -c, 'tool "$1"', sh, '{prompt}']`;
  throw invalid(message);
}
