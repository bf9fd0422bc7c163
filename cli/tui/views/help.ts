import { titled } from '../parts/chrome.ts';
import { Scroller } from '../parts/scroller.ts';
import type { View } from '../parts/view.ts';

const KEYS = `Everywhere
  s c b j p   sessions, choices, blocked, jobs, plans
  ↑ ↓ Enter   select and open; q, Esc or ← goes back
  PgUp PgDn   page; Home and End go to either end; f follows the latest again
  Ctrl+O      expand: tool calls and text in the order that they happened
  Tab         the next part of a session; the next state among the jobs
  .           only this repository, or every one
  Ctrl+C      quit; the work goes on. Ctrl+Z suspends, and Ctrl+L redraws
A subagent or job
  m           send a message; there, Tab chooses queue, steer or interrupt
  a  x  r     answer its question, cancel it, retry it
A choice or prompt
  Enter  1-9  answer, or go to that option; Enter confirms
  t  o        type an answer; see the output that led to it
A task
  d  e  w     go to its diff or evidence; watch its job
  a  r        accept it; send it back with a note
  x  o  A     cancel it, reopen it; apply the plan's result to its checkout`;

const lines = KEYS.split('\n').map((text) => ({ text, tone: text.startsWith(' ') ? undefined : ('bold' as const) }));
const scroller = new Scroller();

export const helpView: View = {
  matters: () => false,
  async read() {},
  sections: () => [{ panes: [({ rows }) => ({ title: titled('Keys'), ...scroller.draw(lines, rows) })] }],
  bindings: () => scroller.bindings(),
};
