/** The server's instructions. Some main agents show them before any tool, and cut them at about 2,000 characters. */
export const GUIDE = `Squad hands work to other coding CLIs on this machine (such as codex or claude) and brings back their answers. Use it for a second opinion, a review, or work that can go on beside yours. Jobs are stored: they go on if a call is cut off or you restart.

- Delegate: subagent {cli, task, alias}. The subagent sees the files but none of your conversation, so give it the goal, the paths, the limits and what to report. Add permission_profile "readonly" if it must change nothing.
- Follow up: send_to_subagent {alias, message}. It remembers its earlier turns. Messages to a busy one wait in line.
- Roles: agent "scout" explores and "reviewer" reviews your changes, both read-only. subagent {action: "list"} names them all.
- Side by side: subagent {tasks: [...]}. Give them different files, or worktree true. With background true, you are told later.
- Checked work: add checks ["npm test"] and worktree true. Then subagent {review_of: alias, task} reviews it, and subagent {action: "apply", alias, commit: true} ships it.
- Larger work: add_tasks runs a checked plan, and workflow a script of subagents. schedule starts work at set times.

A call that becomes a background task wakes you when it ends or asks: do not poll. Its task id serves as job_id, job_ids or plan.
Act on a result's status and next:
- completed: read reply. If truncated, get_artifact {artifact_id, offset: next_offset} has the rest.
- running: not done, and nothing is wrong. Call wait_subagent {job_id}, as often as it takes. Do not send the task again.
- choice_requested: it waits for an answer. Call resolve_choice for each of choices. Ask your user where the decision is theirs.
- failed, timeout, cancelled: the work is not done. Read error.hint. Files that it changed stay changed.

Lost your ids? subagent {action: "status"} lists this repository's work. stop_subagent cancels a subagent's jobs.
If you are yourself one of Squad's subagents and need a decision, call request_choice.`;
