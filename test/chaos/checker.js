/** Holds what clients sent and were told against the mock's own log. It uses none of Squad's code. */
import { isDeepStrictEqual } from 'node:util';
import { ANSWERS, CONTINUATION, editedAt, hears, REPEAT_CAVEAT, requestIn, withTags } from './agent-log.js';
import { answersMissing, checkAnswers } from './answer-checker.js';
import { checkConversations, checkOneAtATime } from './conversation-checker.js';
import { tally } from './report.js';
import { fileOf } from './turn-kinds.js';

/** Whoever waits for a steer that joined a turn is given that turn's result. */
const hasJoined = ({ mode, jobId, result }) => mode === 'steer' && result !== undefined && result.job_id !== jobId;
const conversationsOf = (events) => [...new Set(events.map(({ conversation }) => conversation))];
const shortened = (text = '') => (text.length > 200 ? `${text.slice(0, 100)} … ${text.slice(-100)}` : text);

export function checkTurns(told, agentLog) {
  const violations = [];
  const flag = (kind, detail) => violations.push({ kind, detail });
  const log = withTags(agentLog);
  const withEvents = (turn) => ({
    ...turn,
    events: log.filter(({ tag, event }) => tag === turn.tag && event !== 'started'),
  });
  const subagents = told.subagents.map((subagent) => ({ ...subagent, turns: subagent.turns.map(withEvents) }));
  const turns = subagents.flatMap((subagent) => subagent.turns);

  for (const { event, text, tag } of log) {
    if (event === 'prompt' && !tag) flag('request not heard', `a conversation has no request: ${shortened(text)}`);
  }
  checkOneAtATime(log, flag);
  const known = new Set(turns.map(({ jobId }) => jobId));
  for (const id of told.storedJobIds) if (!known.has(id)) flag('job duplicated', `no client was told of ${id}`);
  const handovers = subagents.flatMap((subagent) => checkConversations(subagent, log, flag));
  for (const subagent of subagents) {
    for (const turn of subagent.turns) {
      const flagTurn = (kind, detail) => flag(kind, `${turn.tag} (${turn.kind}, ${turn.jobId}): ${detail}`);
      checkDelivery(turn, flagTurn);
      if (hasJoined(turn)) checkSteer(turn, subagent, flagTurn);
      else {
        checkAnswers(turn, flagTurn);
        checkOutcome(turn, subagent, flagTurn);
      }
      if (turn.edits) checkFile(turn, subagent, told.checkout, flagTurn);
    }
  }
  return { violations, figures: figuresOf(turns, log, handovers) };
}

function checkDelivery(turn, flag) {
  const { prompt, result, events } = turn;
  const prompts = events.filter(({ event }) => event === 'prompt');
  for (const request of prompts.filter(({ opens }) => opens)) {
    if (!requestIn(request.text).includes(prompt))
      flag('request not heard', `the agent got ${shortened(request.text)}`);
    for (const answer of answersMissing(turn, request)) flag('handover incomplete', `the answer ${answer} is missing`);
  }
  // A turn that comes back from its fallbacks gives the old conversation its request again, and must say so.
  const hasMoved = result?.notices.some((notice) => notice.includes('took over'));
  for (const conversation of conversationsOf(events)) {
    const here = prompts.filter((entry) => entry.conversation === conversation);
    const requests = here.filter(({ opens }) => opens);
    if (requests.slice(1).some(({ text }) => !hasMoved || !text.includes(REPEAT_CAVEAT)))
      flag('prompt delivered twice', 'the agent got its request again');
    if (here.filter(({ text }) => text.startsWith(ANSWERS)).length > requests.length)
      flag('prompt delivered twice', 'the agent got its answers again');
  }
  const late = result && prompts.find(({ at }) => at > Date.parse(result.finished_at));
  if (late) flag('overlap or reordering', `the agent was prompted after the job was ${result.state}`);
}

function checkSteer({ prompt, result, stored }, { turns }, flag) {
  const joined = turns.find(({ jobId }) => jobId === result.job_id);
  if (!joined) return flag('wrong reply', `its caller got the result of ${result.job_id}, another subagent's job`);
  if (result.state !== joined.result?.state || result.reply !== joined.result.reply)
    flag('wrong reply', `its caller was not told what the caller of ${joined.tag} was`);
  if (stored?.state !== 'completed') return flag('job lost', `it joined ${joined.tag}, yet is ${stored?.state}`);
  const deliveredAt = Date.parse(stored.finished_at);
  const heard = joined.events.filter((entry) => hears(entry, prompt));
  if (!heard.some(({ at }) => at <= deliveredAt)) flag('steer not heard', 'it completed before the model had it');
  const steeredProcesses = heard.filter(({ event }) => event === 'steer').map(({ pid }) => pid);
  if (new Set(steeredProcesses).size < steeredProcesses.length)
    flag('prompt delivered twice', 'one process got it twice');
  // A CLI saves its prompts, but may lose a steer until it has ended the turn that the steer joined.
  const savedIn = new Set();
  for (const { event, text, at, opens, conversation, pid } of joined.events) {
    if (event === 'end' && steeredProcesses.includes(pid)) savedIn.add(conversation);
    if (event !== 'prompt') continue;
    if (text.includes(prompt)) savedIn.add(conversation);
    if (at > deliveredAt && (opens || text.startsWith(CONTINUATION)) && !savedIn.has(conversation))
      flag('steer not heard', `${joined.tag} went on without it`);
  }
}

function checkOutcome(turn, { turns }, flag) {
  const { result, stored, fails, cancelSent, cancelVerdict } = turn;
  if (!result) return flag('job lost', `it never ended, and is ${stored?.state ?? 'not in the store'}`);
  const { state, reply, error } = result;
  if (result.job_id !== turn.jobId) flag('wrong reply', `its caller got the result of ${result.job_id}`);
  if (stored?.state !== state || stored.reply !== reply || stored.finished_at !== result.finished_at)
    flag('job lost', `its client was told ${state}, and later the store says ${stored?.state}`);
  if (cancelVerdict === 'cancelled' && state !== 'cancelled') flag('wrong outcome', `${state} after a cancel took`);
  if (state === 'completed') {
    if (fails) flag('false success', `it should have failed with ${fails}`);
    else checkReply(turn, flag);
  } else if (state === 'cancelled') {
    const isInterrupted = turns.some(({ mode, jobId }) => mode === 'interrupt' && result.reason?.includes(jobId));
    if (!cancelSent && !isInterrupted) flag('wrong outcome', 'nobody cancelled it');
  } else if (!error || error.code !== (fails ?? excusedError(turn)))
    flag('wrong outcome', `${state}: ${error?.code}: ${error?.message}`);
}

/** A reply goes back only once for its schema. If a fallback takes over just then, the mock gives it unrepaired again. */
function excusedError({ tag, options, events }) {
  const replies = events.filter(({ event }) => event === 'end');
  const isUnfit = options.output_schema && replies.length > 1 && !replies.at(-1).text.includes(JSON.stringify({ tag }));
  return isUnfit && events.findLast(({ opens }) => opens).at >= replies[0].at ? 'output_invalid' : undefined;
}

/** The mock's last words on any request hold that request's tag, so the reply to another one cannot pass. */
function checkReply({ tag, options, events, result: { reply = '', output } }, flag) {
  const last = events.at(-1);
  if (!last) flag('request not heard', 'it completed, and the agent never got it');
  else if (last.event !== 'end') flag('false success', `the agent's last event is ${last.event}`);
  else if (last.text.trim() !== reply.trim())
    flag('wrong reply', `the agent said "${shortened(last.text)}", not "${shortened(reply)}"`);
  else if (!new RegExp(`\\b${tag}(?!\\d)`).test(reply)) flag('wrong reply', `"${shortened(reply)}" is not about it`);
  if (!isDeepStrictEqual(output, options.output_schema && { tag }))
    flag('wrong reply', `its output is ${JSON.stringify(output)}`);
}

function checkFile({ tag, events }, { worktree, files }, checkout, flag) {
  const file = fileOf(tag);
  if (editedAt(events) && !files.includes(file)) flag('work lost', `${file} was made, and is not kept`);
  if (worktree && checkout.includes(file)) flag('work lost', `${file} was made outside its worktree`);
}

function figuresOf(turns, log, handovers) {
  const count = (items, isOne) => items.filter(isOne).length;
  const own = turns.filter((turn) => !hasJoined(turn));
  const fresh = turns.filter(({ options }) => options.fresh).map(({ events }) => events[0]);
  const fallbacks = handovers.filter((opening) => !fresh.includes(opening));
  const steered = log.filter(({ event }) => event === 'steer');
  return {
    ...tally(own.map(({ result }) => `turns ${result?.state ?? 'unfinished'}`)),
    ...tally(turns.flatMap(({ choices }) => choices.map(({ kind }) => `${kind}s answered`))),
    'rate limits': count(log, ({ event, text }) => event === 'error' && text.startsWith('429')),
    'turns continued after an interruption': count(log, (entry) => entry.text?.startsWith(CONTINUATION)),
    fallbacks: fallbacks.length,
    'turns with a second fallback': count(turns, ({ tag }) => count(fallbacks, (opening) => opening.tag === tag) > 1),
    'fresh conversations': handovers.length - fallbacks.length,
    'steers that joined a turn': turns.length - own.length,
    'steers dropped by a turn that ended': count(
      log,
      ({ event, text, pid }) => event === 'steer_queued' && !steered.some((s) => s.pid === pid && s.text === text),
    ),
    'turns interrupted by a message': count(own, ({ result }) => result?.reason?.includes('interrupted by')),
    'outputs that fit their schema': count(own, ({ result }) => result?.output),
  };
}
