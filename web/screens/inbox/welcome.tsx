import { Link } from 'wouter';
/** How to begin, for a store with nothing in it. */
export function Welcome() {
  return (
    <div className="welcome">
      <h2>Hand over your first task</h2>
      <p className="muted">Questions, diffs to review and finished work from all your projects will gather here.</p>
      <ol>
        <li>
          <h3>From this page</h3>
          <p className="muted">Pick a project and one of your coding CLIs, or several to compare.</p>
          <Link href="/start" className="button primary">
            Start a task
          </Link>
        </li>
        <li>
          <h3>From your coding agent</h3>
          <p className="muted">Register Squad once. Then tell your agent: “Have Codex review this change.”</p>
          <pre className="code">squad install all</pre>
        </li>
        <li>
          <h3>Or look around first</h3>
          <p className="muted">This makes a small night's work on the mock CLI, in a throwaway Squad of its own.</p>
          <pre className="code">squad demo --night</pre>
        </li>
      </ol>
    </div>
  );
}
