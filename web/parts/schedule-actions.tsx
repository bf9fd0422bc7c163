import { squad } from '../data/squad.ts';
import type { Schedule } from '../data/types.ts';
import { Action } from '../ui/action.tsx';
import { tell } from '../ui/toasts.tsx';
export function ScheduleAction({ schedule, action }: { schedule: Schedule; action: 'run' | 'pause' | 'resume' }) {
  if (!schedule.actions.includes(action)) return null;
  return (
    <Action run={() => controlSchedule(schedule, action)}>
      {{ run: 'Run now', pause: 'Pause', resume: 'Resume' }[action]}
    </Action>
  );
}

export async function controlSchedule({ id }: Schedule, action: Schedule['actions'][number]): Promise<void> {
  const { summary, slot } = await squad.call('schedules.control', { schedule: id, action });
  tell(summary, [], slot && slot.outcome !== 'started' ? 'warn' : 'good');
}
