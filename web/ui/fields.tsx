/** The parts of forms. */
import type { ComponentProps, ReactNode } from 'react';
import { useId } from 'react';

export function Field({ label, help, children }: { label: string; help?: ReactNode; children: ReactNode }) {
  return (
    <div className="field">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is among the children */}
      <label className="field">
        <span className="field-label">{label}</span>
        {children}
      </label>
      {help && <span className="field-help">{help}</span>}
    </div>
  );
}

type TextProps = Omit<ComponentProps<'textarea'>, 'onChange'> & { value: string; onText(text: string): void };

/** It grows with its text. Ctrl-Enter or Cmd-Enter submits its form. */
export function TextArea({ onText, onKeyDown, ...props }: TextProps) {
  return (
    <textarea
      rows={2}
      {...props}
      onChange={({ target }) => onText(target.value)}
      onKeyDown={(event) => {
        onKeyDown?.(event);
        if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        event.currentTarget.form?.requestSubmit();
      }}
    />
  );
}

export function Checkbox(props: {
  checked: boolean;
  onChange(checked: boolean): void;
  children: ReactNode;
  disabled?: boolean;
}) {
  const { checked, onChange, children, disabled } = props;
  return (
    <label className="checkbox">
      <input
        type="checkbox"
        checked={checked}
        disabled={disabled}
        onChange={({ target }) => onChange(target.checked)}
      />
      <div>{children}</div>
    </label>
  );
}

interface SegmentsProps<Value extends string> {
  label: string;
  value: NoInfer<Value>;
  options: Record<Value, string>;
  onChange(value: NoInfer<Value>): void;
}

/** One of a few values, side by side. They are radio buttons, so the arrow keys move among them. */
export function Segments<Value extends string>({ label, value, options, onChange }: SegmentsProps<Value>) {
  const name = useId();
  return (
    <div className="segments" role="radiogroup" aria-label={label}>
      {(Object.keys(options) as Value[]).map((option) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {options[option]}
        </label>
      ))}
    </div>
  );
}
