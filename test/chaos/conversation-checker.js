/** Checks the conversations that a subagent went through: their order, and all that each new one was told. */
import { editedAt } from './agent-log.js';
import { answersMissing } from './answer-checker.js';
import { fileOf } from './turn-kinds.js';

const TURN_ENDS = ['end', 'error', 'cancelled'];
const OMISSION_MARK = /messages are left out/;

/** Gives the prompts that opened the subagent's second and later conversations. */
export function checkConversations(subagent, log, flag) {
  const tags = new Set(subagent.turns.map(({ tag }) => tag));
  const events = log.filter(({ tag, event }) => tags.has(tag) && event !== 'started');
  const moves = events.filter(({ conversation }, place) => conversation !== events[place - 1]?.conversation);
  const openings = [];
  for (const [place, move] of moves.entries()) {
    const lastVisit = moves.slice(0, place).findLastIndex(({ conversation }) => conversation === move.conversation);
    if (lastVisit < 0) openings.push(move);
    else if (!mayReturn(subagent, move, events.slice(events.indexOf(moves[lastVisit + 1]), events.indexOf(move))))
      flag('overlap or reordering', `${move.tag} went on in a conversation that had been left`);
  }
  for (const opening of openings.slice(1))
    checkHandover(subagent, opening, (detail) => flag('handover incomplete', `${opening.tag}: ${detail}`));
  const fresh = subagent.turns.filter(({ options }) => options.fresh);
  if (!subagent.fallback && openings.length > 1 + fresh.length)
    flag('context lost', `${subagent.alias} had ${openings.length} conversations for ${fresh.length} fresh messages`);
  for (const { tag, events: own } of fresh) {
    if (own.length > 0 && !openings.includes(own[0])) flag('wrong outcome', `${tag} went to the old conversation`);
  }
  checkOrder(subagent.turns, events, flag);
  return openings.slice(1);
}

/** A conversation knows nothing of what happened while it was left, so no turn may have got anywhere meanwhile. */
function mayReturn({ turns }, { opens, tag, conversation }, meanwhile) {
  const others = turns.filter((turn) => turn.tag !== tag && meanwhile.some((event) => event.tag === turn.tag));
  const cameToNothing = ({ result, events }) =>
    result?.state === 'timeout'
      ? events.some((event) => event.conversation === conversation)
      : result?.state !== 'completed';
  return opens && others.every(cameToNothing);
}

/** A steer or an interrupt may pass the messages that wait. No other message passes any. */
function checkOrder(turns, events, flag) {
  const places = new Map(turns.map(({ tag }, place) => [tag, place]));
  const opened = events.filter(({ opens }) => opens).map(({ tag }) => places.get(tag));
  let latest = 0;
  for (const place of opened) {
    if (place < latest) flag('overlap or reordering', `${turns[place].tag} came after ${turns[latest].tag}`);
    if (turns[place].mode === 'queue') latest = Math.max(latest, place);
  }
}

/** The present request is checked with its turn. This is all that must come before it. */
function checkHandover({ turns }, { text, at, tag }, flag) {
  if (!text.includes(turns[0].prompt)) flag('the original task is missing or cut');
  for (const turn of turns) {
    const isOver = turn.result?.state === 'completed' && Date.parse(turn.result.finished_at) < at;
    if (isOver && !text.includes(turn.prompt) && !OMISSION_MARK.test(text)) flag(`${turn.tag} is left out unmarked`);
    const isWaiting = turn.mode === 'queue' && turn.tag !== tag && turn !== turns[0] && turn.events[0]?.at > at;
    if (isWaiting && text.includes(turn.prompt)) flag(`it gives away ${turn.tag}, which was still waiting`);
    if (turn.edits && editedAt(turn.events) < at && !text.includes(fileOf(turn.tag)))
      flag(`the changed file ${fileOf(turn.tag)} is not named`);
    for (const answer of answersMissing(turn, { text, at })) flag(`the answer ${answer} is missing`);
  }
}

export function checkOneAtATime(log, flag) {
  const states = new Map();
  for (const { event, pid, conversation } of log) {
    if (event === 'started') states.set(conversation, { pid });
    const state = states.get(conversation);
    if (state?.pid !== pid) flag('overlap or reordering', `${pid} went on in ${conversation} beside ${state?.pid}`);
    else if (event === 'prompt' && state.busy) flag('overlap or reordering', `two turns at once in ${conversation}`);
    else if (event === 'prompt' || TURN_ENDS.includes(event)) state.busy = event === 'prompt';
  }
}
