/** Answers `can_use_tool`, which carries permission requests, the model's questions and plan reviews alike. */
import type { Launch, Listener } from '../common/adapter.ts';
import { decide, denialUnder, modelQuestion, wordsOf } from '../common/approval.ts';
import { detailOf, subjectOf, type ToolInput } from '../common/tool-input.ts';
import { asksPermission } from './arguments.ts';
import type { ToolRequest } from './protocol.ts';

const EDITING_TOOLS = ['Edit', 'Write', 'NotebookEdit'];

export const deny = (message: string) => ({ behavior: 'deny', message });
const allow = (updatedInput: ToolInput) => ({ behavior: 'allow', updatedInput });

export function answerToolRequest(request: ToolRequest, launch: Launch, listener: Listener): Promise<object> {
  if (request.tool_name === 'AskUserQuestion') return relayQuestions(request.input, listener);
  if (request.tool_name === 'ExitPlanMode') return reviewPlan(request.input, listener);
  return permit(request, launch, listener);
}

async function relayQuestions(input: ToolInput, listener: Listener): Promise<object> {
  const asked = input.questions as { question: string; options?: { label: string; description?: string }[] }[];
  const given = await listener.ask(asked.map(({ question, options }) => modelQuestion(question, options)));
  const answers = Object.fromEntries(asked.map(({ question }, index) => [question, wordsOf(given[index]).join(': ')]));
  return allow({ ...input, answers });
}

async function reviewPlan(input: ToolInput, listener: Listener): Promise<object> {
  const options = [
    { id: 'allow', label: 'Carry out the plan' },
    { id: 'deny', label: 'Keep planning' },
  ];
  const question = `Carry out this plan?\n\n${input.plan ?? 'Claude wrote no plan file. See its messages.'}`;
  const [answer] = await listener.ask([{ kind: 'plan', question, options }]);
  return answer?.selected === 'allow' ? allow(input) : deny(`The plan was not approved. ${answer?.text ?? ''}`.trim());
}

async function permit(request: ToolRequest, launch: Launch, listener: Listener): Promise<object> {
  const { tool_name: tool, input, permission_suggestions: suggestions = [] } = request;
  const name = launch.wrapper && launch.profile === 'claude_auto' ? 'claude_sandbox' : launch.profile;
  const profile = { name, asks: asksPermission(launch), mayEdit: launch.mayEdit };
  const verdict = await decide(listener, profile, {
    action: `${tool}: ${subjectOf(input)}`,
    detail: detailOf(input, launch.env),
    canAlwaysAllow: suggestions.length > 0,
    edits: EDITING_TOOLS.includes(tool) ? [subjectOf(input)] : [],
  });
  if (verdict === 'deny') return deny(denialUnder(profile));
  if (verdict === 'allow') return allow(input);
  // As suggested, a rule would be saved in the repository's settings.
  return { ...allow(input), updatedPermissions: suggestions.map((rule) => ({ ...rule, destination: 'session' })) };
}
