/** A session's subagents as a tree. */
import type { SubagentView } from '../../../client/engine.ts';
import { compact, dollars, span } from '../../terminal/format.ts';
import { questionOr, stateCell } from '../../terminal/held-up.ts';
import { type Cell, fitLine } from '../../terminal/layout.ts';
import { toneOfState } from '../../terminal/paint.ts';

export type Branch = SubagentView & { twig: string };

export const SUBAGENT_HEADING = ['SUBAGENT', 'CLI', 'MODEL', 'STATE', 'TIME', 'CONTEXT', 'COST', ''];
export const MOST_SUBAGENTS = 500;

const GAUGE_CELLS = 5;
const STATE_WORDS: Record<string, string> = { choice_requested: 'asks', native_cli_blocked: 'blocked' };

/** Takes them newest first, and gives each under its parent, oldest first. */
export function asTree(subagents: SubagentView[]): Branch[] {
  const ids = new Set<string | null>(subagents.map(({ id }) => id));
  const oldestFirst = subagents.toReversed();
  const below = (parent: SubagentView, stem: string): Branch[] =>
    oldestFirst
      .filter(({ parent_id }) => parent_id === parent.id)
      .flatMap((child, at, all) => {
        const isLast = at === all.length - 1;
        return [{ ...child, twig: stem + (isLast ? '└ ' : '├ ') }, ...below(child, stem + (isLast ? '  ' : '│ '))];
      });
  return oldestFirst
    .filter(({ parent_id }) => !ids.has(parent_id))
    .flatMap((root) => [{ ...root, twig: '' }, ...below(root, '')]);
}

export function subagentCells(subagent: Branch, columns: number): Cell[] {
  const { twig, alias, cli_type, model, status, queued_jobs, context, usage } = subagent;
  const room = Math.max(8, Math.floor((columns - 52) / 2));
  const state =
    status in STATE_WORDS ? { text: STATE_WORDS[status], tone: toneOfState(status) } : stateCell(status, subagent);
  return [
    fitLine(twig + alias, room),
    fitLine(cli_type, columns < 100 ? 8 : 16),
    fitLine(model ?? '-', room),
    { ...state, text: state.text + (queued_jobs > 0 ? `+${queued_jobs}` : '') },
    timeOf(subagent),
    gauge(context),
    usage.cost_usd === undefined ? '-' : dollars(usage.cost_usd),
    questionOr('', subagent),
  ];
}

/** A turn that is parked or delayed shows none, since it is not working and has no length yet. */
function timeOf({ status, progress }: SubagentView): string {
  if (!progress?.started_at) return '-';
  if (progress.run_active) return span(Date.now() - Date.parse(progress.started_at));
  return status === 'running' || status in STATE_WORDS ? '-' : span(progress.elapsed_ms ?? 0);
}

function gauge(context: SubagentView['context']): Cell {
  if (!context?.tokens) return '-';
  const { tokens, window, level } = context;
  const tone = toneOfState(level);
  if (!window) return { text: compact(tokens), tone };
  const full = Math.min(GAUGE_CELLS, Math.round((tokens / window) * GAUGE_CELLS));
  return { text: `${'█'.repeat(full)}${'░'.repeat(GAUGE_CELLS - full)} ${Math.round((tokens / window) * 100)}%`, tone };
}
