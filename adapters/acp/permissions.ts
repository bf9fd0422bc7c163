import type {
  PermissionOption,
  RequestPermissionRequest,
  RequestPermissionResponse,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk';
import type { Launch, Listener, Question } from '../common/adapter.ts';
import { decide } from '../common/approval.ts';
import { previewWithoutSecrets } from '../secrets/hide.ts';
import { actionOf, contentOf, merged, pathsOf, rawText } from './tool-calls.ts';
import type { Traits } from './traits.ts';

export const PERMISSION_CANCELLED: RequestPermissionResponse = { outcome: { outcome: 'cancelled' } };

const READING_KINDS = ['read', 'search', 'think', 'fetch'];
const CHANGING_KINDS = ['edit', 'delete', 'move', 'execute'];
export const DETAIL_CHARS = 20_000;

/** Answers as the profile says. `earlier` is the announced tool call, which often tells more than the request. */
export async function answerPermission(
  request: RequestPermissionRequest,
  earlier: ToolCallUpdate | undefined,
  launch: Launch,
  listener: Listener,
  traits: Traits,
): Promise<RequestPermissionResponse> {
  const options = request.options.filter(({ kind }) => !(traits.grantsTooMuch && kind === 'allow_always'));
  const call = merged(earlier, request.toolCall);
  const ofKind = (kind: PermissionOption['kind']) => options.find((option) => option.kind === kind);
  const [once, always] = [ofKind('allow_once'), ofKind('allow_always')];

  async function relay(kind: Question['kind'], question: string) {
    const offered = options.map(({ optionId, name }) => ({ id: optionId, label: name }));
    const [answer] = await listener.ask([{ kind, question, options: offered }]);
    return responseWith(options.find(({ optionId }) => optionId === answer?.selected));
  }

  const refusal = ofKind('reject_once') ?? ofKind('reject_always');
  if (earlier && traits.outlivesTurn?.(earlier)) {
    listener.event({ type: 'notice', text: `Denied, since it would run on after the turn: ${actionOf(call)}` });
    return responseWith(refusal);
  }
  const disguised = disguisedKind(call, options);
  if (disguised) return relay(disguised, contentOf(call) || rawText(call.rawInput) || actionOf(call));
  if (isAllowed(call, launch, traits)) return responseWith(once ?? always);

  const action = actionOf(call);
  const details = new Set([rawText(call.rawInput), contentOf(earlier), contentOf(call)].filter(Boolean));
  const detail = previewWithoutSecrets([...details].join('\n'), launch.env, DETAIL_CHARS);
  const asks = launch.profile === 'prompt';
  // "Allow once" must not stand for a lasting grant.
  if (asks && !once) return relay('permission', `Allow ${action}\n\n${detail}`.trim());
  const canAlwaysAllow = always !== undefined;
  const edits = call.kind === 'edit' ? pathsOf(call) : [];
  const profile = { name: launch.profile, asks, mayEdit: launch.mayEdit };
  const verdict = await decide(listener, profile, { action, detail, canAlwaysAllow, edits });
  return responseWith({ allow: once, allow_always: always, deny: refusal }[verdict]);
}

/** Turns a request that covers every waiting call into one that shows them, so that nobody allows a call unseen. */
export function withWholeBatch(
  request: RequestPermissionRequest,
  open: ToolCallUpdate[],
  launch: Launch,
  traits: Traits,
): RequestPermissionRequest {
  const { toolCallId } = request.toolCall;
  const needsAnswer = (call: ToolCallUpdate) =>
    call.status === 'pending' && !READING_KINDS.includes(call.kind ?? '') && !isAllowed(call, launch, traits);
  const others = open.filter((call) => call.toolCallId !== toolCallId && needsAnswer(call));
  if (launch.profile !== 'prompt' || others.length === 0) return request;
  const calls = [...others, request.toolCall];
  const isEdit = calls.every((call) => call.kind === 'edit');
  const paths = calls.map((call) => pathsOf(open.find((each) => each.toolCallId === call.toolCallId) ?? call));
  const toolCall: ToolCallUpdate = {
    toolCallId,
    title: calls.map(actionOf).join('; and '),
    // As an edit it could be allowed by its paths alone, so those must all be known.
    kind: isEdit && paths.every((some) => some.length > 0) ? 'edit' : 'execute',
    locations: paths.flat().map((path) => ({ path })),
    rawInput: calls.map(({ rawInput }) => rawInput),
  };
  return { ...request, toolCall };
}

function responseWith(option: PermissionOption | undefined): RequestPermissionResponse {
  return option ? { outcome: { outcome: 'selected', optionId: option.optionId } } : PERMISSION_CANCELLED;
}

/** Agents also send questions and plan reviews as permission requests. Allowing one would pick its first answer. */
function disguisedKind(call: ToolCallUpdate, options: PermissionOption[]): 'plan' | 'question' | undefined {
  if (CHANGING_KINDS.includes(call.kind ?? '')) return undefined;
  const isNamed = (pattern: RegExp) => [call.name, call.title].some((name) => pattern.test(name ?? ''));
  if (call.kind === 'switch_mode' || isNamed(/^exit.?plan.?mode\b/i)) return 'plan';
  const answers = options.filter(({ kind }) => kind === 'allow_once');
  return answers.length > 1 || isNamed(/^(ask.?(user.?)?question|ask.?user|question)\b/i) ? 'question' : undefined;
}

function isAllowed(call: ToolCallUpdate, { profile, mcpServers = [] }: Launch, traits: Traits): boolean {
  if (profile === 'auto') return true;
  if (profile === 'readonly' && !traits.readsUnasked && READING_KINDS.includes(call.kind ?? '')) return true;
  if (CHANGING_KINDS.includes(call.kind ?? '')) return false;
  const tool = /^(?:mcp__?)?([\w-]+)$/.exec(traits.toolNameOf?.(call) ?? call.name ?? call.title ?? '')?.[1];
  return mcpServers.some(({ name }) => tool?.startsWith(`${name}_`));
}
