import { useState } from 'react';
import { useLocation } from 'wouter';
import { paths } from '../../data/paths.ts';
import { useOperation } from '../../data/queries.ts';
import { squad } from '../../data/squad.ts';
import { once, useDraft, useStored } from '../../data/stored.ts';
import { Button, useAction } from '../../ui/action.tsx';
import { Checkbox, Field, TextArea } from '../../ui/fields.tsx';
import { Notice, Refused } from '../../ui/notice.tsx';
import { Unread } from '../../ui/page.tsx';
import { useParameter } from '../../ui/parameter.ts';
import type { Argument } from './arguments.ts';
import { argumentsOf, typedFor, valuesOf } from './arguments.ts';
import type { FormProps } from './task-form.tsx';

const NOTHING_TYPED: Record<string, string> = {};

/** `settledCwd` is the project once its path has been typed. */
export function WorkflowForm({ cwd, settledCwd, clis, where }: FormProps & { settledCwd: string }) {
  const [, navigate] = useLocation();
  const [name, setName] = useParameter<string>('name', '');
  const listing = useOperation('workflows.list', { cwd: settledCwd }, { version: 0, enabled: settledCwd !== '' });
  const workflow = listing.data?.workflows.find((one) => one.name === name);
  // Reading the input runs the module's top level, so a mere link to this page must not do it for a project's file.
  const [isPicked, setPicked] = useState(false);
  const mayLoad = workflow !== undefined && (isPicked || workflow.source !== 'project');
  const input = useOperation('workflows.input', { name, cwd: settledCwd }, { version: 0, enabled: mayLoad });
  const fields = argumentsOf(input.data?.schema);
  const [typed, setTyped] = useStored(`draft:arguments:${name}`, NOTHING_TYPED);
  const [cli, setCli] = useStored('workflow-cli', '');
  const budget = useDraft('budget');
  const action = useAction();
  const usedCli = clis?.clis.some((one) => one.name === cli) ? cli : '';

  async function start() {
    const args = fields ? valuesOf(fields, typed) : typed['']?.trim() || undefined;
    const request = {
      name,
      cwd,
      args,
      cli: usedCli || undefined,
      max_cost_usd: Number(budget.text) || undefined,
      background: true,
    };
    const { job_id } = await once('workflow', request, (idempotency_key) =>
      squad.call('workflows.run', { ...request, idempotency_key }),
    );
    navigate(paths.run(job_id));
  }
  return (
    <form
      className="form card"
      onSubmit={(event) => {
        event.preventDefault();
        void action.run(start);
      }}
    >
      {where}
      {settledCwd && !listing.data && <Unread query={listing} />}
      {listing.data && (
        <fieldset className="field">
          <legend className="field-label">Workflow</legend>
          <div className="options">
            {listing.data.workflows.map(({ name: own, description, source }) => (
              <label key={own} className="option">
                <input
                  type="radio"
                  name="workflow"
                  checked={own === name && mayLoad}
                  onChange={() => {
                    setPicked(true);
                    setName(own);
                  }}
                />
                <span className="option-label">
                  {own} <span className="tag quiet">{source}</span>
                </span>
                <span className="option-tradeoff">{description}</span>
              </label>
            ))}
          </div>
        </fieldset>
      )}
      {listing.data?.problems.map(({ path, reason }) => (
        <Notice key={path}>{reason}</Notice>
      ))}
      {mayLoad && !input.data && <Unread query={input} />}
      {mayLoad && input.data && (
        <>
          {(fields ?? [ANY]).map((field) => (
            <ArgumentField
              key={field.name}
              field={field}
              text={typedFor(typed, field.name)}
              onText={(text) => setTyped({ ...typed, [field.name]: text })}
            />
          ))}
          <div className="field-grid">
            <Field label="CLI for calls that name none">
              <select value={usedCli} onChange={({ target }) => setCli(target.value)}>
                <option value="">{clis?.default ? `The default (${clis.default})` : 'The default'}</option>
                {clis?.clis.map((one) => (
                  <option key={one.name}>{one.name}</option>
                ))}
              </select>
            </Field>
            <Field label="Budget in dollars (optional)">
              <input
                type="number"
                min={0.01}
                step="any"
                value={budget.text}
                onChange={({ target }) => budget.set(target.value)}
              />
            </Field>
          </div>
          <Refused problem={action.problem} />
          <div className="actions end">
            <Button type="submit" look="primary" isBusy={action.isBusy}>
              Run {name}
            </Button>
          </div>
        </>
      )}
    </form>
  );
}

/** For a workflow that does not say what it takes. */
const ANY: Argument = { name: '', kind: 'text', isRequired: false, schema: { description: 'Text, or JSON.' } };

function ArgumentField({ field, text, onText }: { field: Argument; text?: string; onText(text: string): void }) {
  const { name, kind, isRequired, schema } = field;
  const usual =
    schema.default === undefined
      ? ''
      : kind === 'json'
        ? JSON.stringify(schema.default)
        : [schema.default].flat().join(', ');
  if (kind === 'flag')
    return (
      <Checkbox checked={(text ?? usual) === 'true'} onChange={(isOn) => onText(String(isOn))}>
        <span className="field-label">{name}</span>
        <p className="field-help">{schema.description}</p>
      </Checkbox>
    );
  const shared = { value: text ?? '', required: isRequired && kind !== 'list' };
  const form = { list: 'One on each line.', json: 'As JSON.' }[kind as string];
  return (
    <Field
      label={`${name || 'Arguments'}${isRequired ? '' : ' (optional)'}`}
      help={[schema.description?.replace(/[^.?]$/, '$&.'), form].filter(Boolean).join(' ')}
    >
      {kind === 'option' ? (
        <select {...shared} onChange={({ target }) => onText(target.value)}>
          <option value="">{usual ? `The default (${usual})` : ''}</option>
          {schema.enum?.map((option) => (
            <option key={String(option)}>{String(option)}</option>
          ))}
        </select>
      ) : kind === 'number' ? (
        <input
          {...shared}
          type="number"
          placeholder={usual}
          min={schema.minimum}
          max={schema.maximum}
          step={schema.type === 'integer' ? 1 : 'any'}
          onChange={({ target }) => onText(target.value)}
        />
      ) : (
        <TextArea {...shared} rows={1} placeholder={usual} onText={onText} />
      )}
    </Field>
  );
}
