import type { CheckRun } from '../data/types.ts';
import { duration, revealed } from '../ui/format.ts';
import { Icon } from '../ui/icon.tsx';
import { StatusSign } from '../ui/status.tsx';
/** The commands that judged a piece of work. One that did not pass begins unfolded, where there is room. */
export function Checks({ runs, isFolded }: { runs: CheckRun[]; isFolded?: boolean }) {
  return (
    <div className="checks">
      {runs.map(({ command, result, duration_ms, output, exit_code, timed_out, fails_on_base, started_at }) => (
        <details key={command + started_at} open={result !== 'pass' && !isFolded}>
          <summary>
            <Icon name="chevron" />
            <StatusSign state={result} />
            <code className="clip">{revealed(command)}</code>
            <span className="muted small">{duration(duration_ms)}</span>
          </summary>
          {result !== 'pass' && (
            <p className="muted small">
              {timed_out ? 'It ran out of time.' : exit_code !== null && `It ended with code ${exit_code}.`}
              {fails_on_base && ' It fails without these changes too.'}
            </p>
          )}
          <Output>{output || 'It printed nothing.'}</Output>
        </details>
      ))}
    </div>
  );
}

/** What a program printed. */
export function Output({ children }: { children: string }) {
  return (
    <pre className="output" tabIndex={0}>
      {children}
    </pre>
  );
}
