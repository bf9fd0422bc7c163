/** Answers what Codex asks of its client: approvals and the model's questions. */

import type { Launch, Listener } from '../common/adapter.ts';
import { decide, modelQuestion, wordsOf } from '../common/approval.ts';
import { previewWithoutSecrets } from '../secrets/hide.ts';
import type { Item, ServerRequest } from './protocol.ts';
import { asksPermission } from './settings.ts';

const DECISIONS = { allow: 'accept', allow_always: 'acceptForSession', deny: 'decline' };

export async function answerRequest(
  { method, params }: ServerRequest,
  launch: Launch,
  listener: Listener,
  runningItems: ReadonlyMap<string, Item>,
): Promise<object | undefined> {
  const permit = (action: string, details: unknown[], canAlwaysAllow = true, edits: string[] = []) =>
    decide(
      listener,
      { name: launch.profile, asks: asksPermission(launch), mayEdit: launch.mayEdit },
      { action, detail: [params.reason, ...details].filter(Boolean).join('\n'), canAlwaysAllow, edits },
    );

  switch (method) {
    case 'item/commandExecution/requestApproval': {
      const host = params.networkApprovalContext?.host;
      const action = params.command ? `shell: ${params.command}` : `network access to ${host}`;
      return {
        decision: DECISIONS[await permit(action, [params.cwd && `In ${params.cwd}`, host && `Reaches ${host}`])],
      };
    }
    case 'item/fileChange/requestApproval': {
      // The request names no file; the item announced just before it does.
      const changes = runningItems.get(params.itemId)?.changes ?? [];
      const action = `edit: ${changes.map(({ path }) => path).join(', ')}`;
      const diffs = previewWithoutSecrets(changes.map(({ diff }) => diff).join('\n'), launch.env);
      const edits = changes.flatMap(({ path, kind }) => (kind?.move_path ? [path, kind.move_path] : path));
      return { decision: DECISIONS[await permit(action, [diffs], true, edits)] };
    }
    case 'item/permissions/requestApproval': {
      const verdict = await permit(`wider access: ${JSON.stringify(params.permissions)}`, []);
      return {
        permissions: verdict === 'deny' ? {} : params.permissions,
        scope: verdict === 'allow_always' ? 'session' : 'turn',
      };
    }
    case 'mcpServer/elicitation/request': {
      if (params._meta?.codex_approval_kind !== 'mcp_tool_call') {
        listener.event({
          type: 'notice',
          text: `Declined a form from ${params.serverName}: ${params.message}`,
        });
        return { action: 'decline' };
      }
      const verdict = await permit(`MCP tool: ${params.message}`, [JSON.stringify(params._meta.tool_params)], false);
      return verdict === 'deny' ? { action: 'decline' } : { action: 'accept', content: {} };
    }
    case 'item/tool/requestUserInput': {
      const answers = await listener.ask(
        params.questions.map(({ question, options }) => modelQuestion(question, options)),
      );
      return {
        answers: Object.fromEntries(
          params.questions.map(({ id }, index) => [id, { answers: wordsOf(answers[index]) }]),
        ),
      };
    }
    default:
      return undefined;
  }
}
