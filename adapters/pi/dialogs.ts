/** Answers the dialogs of extensions: Squad's own, which carries each tool call, and the user's. */

import type { Launch, Listener } from '../common/adapter.ts';
import { decide, denialUnder, modelQuestion, wordsOf } from '../common/approval.ts';
import { detailOf, subjectOf } from '../common/tool-input.ts';
import { ALLOWED, PERMISSION_TITLE, type ToolCall, type UiRequest } from './protocol.ts';
import { handedOverPrefixes, READING_TOOLS } from './tools.ts';

export const CANCELLED = { cancelled: true };

export const isDialog = ({ method }: UiRequest) => ['select', 'confirm', 'input', 'editor'].includes(method);

export class Dialogs {
  private readonly alwaysAllowed = new Set<string>();

  constructor(
    private readonly launch: Launch,
    private readonly listener: Listener,
  ) {}

  async answer(request: UiRequest): Promise<object> {
    if (request.title === PERMISSION_TITLE) return { value: await this.permit(JSON.parse(request.placeholder ?? '')) };
    const question = [request.title, request.message].filter(Boolean).join('\n\n');
    if (request.timeout) {
      // pi would answer for us when the time is up, and leave a choice that decides nothing.
      this.listener.event({ type: 'notice', text: `Dismissed a dialog with a time limit: ${question}` });
      return CANCELLED;
    }
    if (request.method === 'confirm') {
      const profile = { name: this.launch.profile, asks: this.launch.profile !== 'pi_readonly' };
      const verdict = await decide(this.listener, profile, { action: question, canAlwaysAllow: false });
      return { confirmed: verdict === 'allow' };
    }
    const options = request.options?.map((label) => ({ label }));
    const [answer] = await this.listener.ask([modelQuestion(question, options)]);
    return { value: wordsOf(answer)[0] ?? '' };
  }

  private async permit({ toolName, input }: ToolCall): Promise<string> {
    const isHandedOver = handedOverPrefixes(this.launch).some((prefix) => toolName.startsWith(prefix));
    if (isHandedOver || READING_TOOLS.includes(toolName)) return ALLOWED;
    const action = `${toolName}: ${subjectOf(input)}`;
    // One command says nothing about the next, whereas one edit is much like another.
    const spareKey = toolName === 'bash' ? action : toolName;
    if (this.alwaysAllowed.has(spareKey)) return ALLOWED;
    const profile = {
      name: this.launch.profile,
      asks: this.launch.profile === 'pi_prompt',
      mayEdit: this.launch.mayEdit,
    };
    // pi reads a leading ~ or @ in its own way, so such a path is not known to lie in the directory.
    const isEdit =
      ['edit', 'write'].includes(toolName) && /^[^~@]/.test(`${input.path}`) && !/^file:/.test(`${input.path}`);
    const edits = isEdit ? [`${input.path}`] : [];
    const verdict = await decide(this.listener, profile, {
      action,
      detail: detailOf(input, this.launch.env),
      canAlwaysAllow: true,
      edits,
    });
    if (verdict === 'allow_always') this.alwaysAllowed.add(spareKey);
    return verdict === 'deny' ? denialUnder(profile) : ALLOWED;
  }
}
