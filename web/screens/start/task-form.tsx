import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { paths } from '../../data/paths.ts';
import { useOperation } from '../../data/queries.ts';
import type { ResultOf } from '../../data/squad.ts';
import { squad } from '../../data/squad.ts';
import { once, useDraft, useStored } from '../../data/stored.ts';
import { Button, useAction } from '../../ui/action.tsx';
import { Checkbox, Field, TextArea } from '../../ui/fields.tsx';
import { Icon } from '../../ui/icon.tsx';
import { Refused } from '../../ui/notice.tsx';
export interface FormProps {
  cwd: string;
  clis?: ResultOf<'clis.list'>;
  /** The field for the project. */
  where: ReactNode;
}

const USUAL = { clis: [] as string[], worktree: true, count: '1', agent: '', model: '' };

export function TaskForm({ cwd, clis, where }: FormProps) {
  const [, navigate] = useLocation();
  const task = useDraft('task');
  const checks = useDraft('checks');
  const alias = useDraft('alias');
  const [settings, setSettings] = useStored('start-settings', USUAL);
  const set = (fields: Partial<typeof USUAL>) => setSettings({ ...settings, ...fields });
  const agents = useOperation('agents.list', {}, { version: 0 }).data?.agents ?? [];
  const action = useAction();

  const installed = clis?.clis.map(({ name }) => name) ?? [];
  const picked = settings.clis.filter((name) => installed.includes(name));
  const chosen = picked.length > 0 ? picked : [clis?.default ?? []].flat();
  const attempts = Math.max(1, chosen.length) * Number(settings.count);

  async function start() {
    const request = {
      cwd,
      alias: alias.text.trim() || undefined,
      agent: settings.agent || undefined,
      model: (chosen.length === 1 && settings.model.trim()) || undefined,
      worktree: settings.worktree || attempts > 1,
      checks: checks.text.split('\n').flatMap((line) => line.trim() || []),
    };
    const tasks = (chosen.length > 0 ? chosen : [undefined]).map((cli) => ({ cli, task: task.text }));
    const job = await once('task', [request, tasks, attempts], async (idempotency_key) => {
      if (attempts === 1)
        return squad.call('run', { ...request, cli: chosen[0], task: task.text, background: true, idempotency_key });
      const count = Number(settings.count);
      return (await squad.call('jobs.attempts', { ...request, tasks, count, concurrency: attempts, idempotency_key }))
        .results[0];
    });
    task.sent();
    alias.sent();
    navigate((attempts > 1 ? paths.compare : paths.subagent)(job?.subagent_id ?? ''));
  }
  return (
    <form
      className="form card"
      onSubmit={(event) => {
        event.preventDefault();
        void action.run(start);
      }}
    >
      <Field label="Task" help="The subagent knows only what you write here.">
        <TextArea required className="tall" value={task.text} onText={task.set} placeholder="What should it do?" />
      </Field>
      {where}
      {clis && (
        <fieldset className="field">
          <legend className="field-label">CLI</legend>
          <div className="chips">
            {clis.clis.map(({ name }) => (
              <Checkbox
                key={name}
                checked={chosen.includes(name)}
                onChange={(isOn) => set({ clis: isOn ? [...chosen, name] : chosen.filter((other) => other !== name) })}
              >
                {name}
              </Checkbox>
            ))}
          </div>
          <span className="field-help">Pick several to compare their attempts.</span>
        </fieldset>
      )}
      <Field label="Checks (optional)" help="One command on each line. What fails goes back to the subagent.">
        <TextArea
          rows={1}
          className="mono"
          value={checks.text}
          onText={checks.set}
          placeholder="npm test"
          autoCapitalize="off"
          spellCheck={false}
        />
      </Field>
      <Checkbox
        checked={settings.worktree || attempts > 1}
        disabled={attempts > 1}
        onChange={(worktree) => set({ worktree })}
      >
        Work in a worktree, so that I review the changes before they reach my checkout
      </Checkbox>
      <details
        className="fold"
        open={settings.count !== '1' || settings.agent !== '' || settings.model !== '' || undefined}
      >
        <summary>
          <Icon name="chevron" />
          More options
        </summary>
        <div className="field-grid">
          <Field label="Name">
            <input
              value={alias.text}
              onChange={({ target }) => alias.set(target.value)}
              placeholder="Made up for it"
              autoCapitalize="off"
            />
          </Field>
          <Field label="Attempts on each CLI">
            <input
              type="number"
              required
              min={1}
              max={20}
              value={settings.count}
              onChange={({ target }) => set({ count: target.value })}
            />
          </Field>
          <Field label="Agent">
            <select value={settings.agent} onChange={({ target }) => set({ agent: target.value })}>
              <option value="">None</option>
              {agents.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </Field>
          <Field label="Model">
            <input
              value={settings.model}
              disabled={chosen.length !== 1}
              onChange={({ target }) => set({ model: target.value })}
              placeholder="The CLI's own"
              autoCapitalize="off"
            />
          </Field>
        </div>
      </details>
      <Refused problem={action.problem} />
      <div className="actions end">
        <Button type="submit" look="primary" isBusy={action.isBusy}>
          {attempts > 1 ? `Start ${attempts} attempts` : 'Start the task'}
        </Button>
      </div>
    </form>
  );
}
