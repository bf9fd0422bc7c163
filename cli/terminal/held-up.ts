/** How the lists word a job that asks something or is paused. */
import type { HeldUp } from '../../client/engine.ts';
import { clock } from './format.ts';
import { type Line, toneOfState } from './paint.ts';

/** `state` is what the cell says where nothing holds the job up. */
export function stateCell(state: string, { asks, paused_until }: HeldUp): Line {
  if (asks !== undefined) return { text: 'asks', tone: 'yellow' };
  if (paused_until) return { text: `paused to ${clock(paused_until)}`, tone: 'yellow' };
  return { text: state, tone: toneOfState(state) };
}

/** For a row's last cell: the question, which then matters more than the `usual` text. */
export function questionOr(usual: string, { asks }: HeldUp): Line {
  return asks === undefined ? { text: usual } : { text: asks, tone: 'yellow' };
}
