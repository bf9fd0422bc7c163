/** The types of records and events, and the rules on them as plain functions. */
export {
  type Caller,
  existingDirectory,
  type MainAgent,
  refuseReadOnly,
  refuseSubagent,
  repositoryScope,
  scopeOf,
  type WaitOptions,
  waitOptionsOf,
} from './caller.ts';
export { failureLines, failureMarks, firstError, outputInBrief } from './check-output.ts';
export { conflictFaults, runFaults, runOutputs, trimmed } from './check-runs.ts';
export {
  type Asked,
  answerText,
  type Choice,
  type ChoiceStatus,
  describeChoice,
  foundChoice,
  WISH_OF_KIND,
} from './choice.ts';
export { CHOICE_INSTRUCTIONS, extractChoices } from './choice-blocks.ts';
export { acceptedTrailer, forHistory, messageFor, subjectFrom, taskOfCommit } from './commit-messages.ts';
export { CONFLICT_MARKER, CONFLICT_NOTE, conflictNote, HOW_TO_RESOLVE } from './conflicts.ts';
export { aboutJob, aboutSubagent, type StoreEvent } from './events.ts';
export { fairDiff, fileList, REVIEW_CHARS, SHOWN_DIFF_CHARS } from './fair-diff.ts';
export { isDisposable, outdatesSetup } from './file-kinds.ts';
export type {
  Applied,
  CommitWording,
  DraftRequest,
  GitPlace,
  GitPorts,
  ResultBranch,
  ResultChange,
  Rewritten,
  WorkRange,
  WorktreePlace,
} from './git-ports.ts';
export {
  checkFitTogether,
  checkTakesImages,
  fitTogether,
  type JobImage,
  type RequestImage,
  totalBytes,
} from './image.ts';
export {
  type Attempt,
  addNotice,
  FINAL_STATES,
  isAsking,
  isDelayOver,
  isFinal,
  isReady,
  JOB_STATES,
  type JobBase,
  type JobSettings,
  type JobState,
  jobAbove,
  jobSettingsOf,
  OPEN_STATES,
  type Parent,
  type PastAttempt,
  type RaisedChoice,
  type SubagentJobBase,
  statusOf,
  waitsForAnswer,
  waitsForRetry,
} from './job.ts';
export {
  asTurn,
  type CloseJob,
  type CommandJob,
  foundJob,
  hasSubagent,
  type Job,
  type JobOfKind,
  keeperOf,
  type SpawnJob,
  type SubagentJob,
  type SyncJob,
  subagentFields,
  type TaskJob,
  type TurnJob,
} from './job-kinds.ts';
export { type Span, usageByAttempt, workingSpans } from './job-time.ts';
export type {
  Delivery,
  Dispatch,
  Happening,
  NotedHappening,
  Notification,
  NotificationData,
  NotificationItem,
  ReceiverTrouble,
  Watch,
} from './notification.ts';
export { longerPause, type Pause, pauseReason, staggered } from './pause.ts';
export {
  ANSWER_RESULTS,
  type CheckResult,
  type Evidence,
  isFinished,
  isUnsettled,
  NEXT_STATES,
  PLAN_ACTIONS,
  type Plan,
  type PlanAction,
  type PlanEvent,
  planId,
  type Report,
  type ReviewAnswer,
  type Rubric,
  resultBranch,
  type Scorecard,
  TASK_ACTIONS,
  TASK_STATES,
  type Task,
  type TaskAction,
  type TaskNode,
  type TaskRole,
  type TaskStatus,
  type TaskStep,
} from './plan.ts';
export {
  graphFaults,
  MAX_PLAN_TASKS,
  type PlanSpec,
  planJsonSchema,
  planSchema,
  type TaskSpec,
  withDefaults,
} from './plan-spec.ts';
export type { Discovery, Ports } from './ports.ts';
export { queueStep, wantsProcessor } from './queue-step.ts';
export { afterProgress, afterSetback, isOutageLong, type Next } from './retry-policy.ts';
export {
  type CommandOrder,
  type Completed,
  type JournalEntry,
  type LogEntry,
  type Order,
  type Permissions,
  plainOutput,
  type RunEvent,
  type RunOrder,
  type RunOutcome,
} from './run.ts';
export {
  isOver,
  OVERLAPS,
  SCHEDULED_KINDS,
  type Schedule,
  type ScheduleSlot,
  SLOT_OUTCOMES,
  SLOT_RESULTS,
  type Starter,
  scheduleId,
  type Timing,
} from './schedule.ts';
export { type Scope, scopes } from './scopes.ts';
export {
  FUNCTIONS_PACKAGE,
  type Handover,
  type OwnResult,
  PHASE_MARK,
  PROGRAM_SCHEME,
  type ScriptCall,
  type ScriptEnding,
  type ScriptEvent,
  type ScriptLaunch,
  type ScriptLink,
  type ScriptOrder,
  type ScriptStart,
  type StepRequest,
  type Thrown,
  type WorkflowPorts,
} from './script.ts';
export type { Artifact, Message, MessageKind, Notice, Recipient, Session } from './session.ts';
export { fullSlotReason, limitOf, type Slot } from './slots.ts';
export {
  type ContextSize,
  describeTelemetry,
  type Guard,
  hasWaitingWork,
  isSurelyApplied,
  type Subagent,
  type SubagentSpec,
} from './subagent.ts';
export { dayIn, instantMeant, latestSlots, slotsAfter, wallClock } from './timetable.ts';
export { TRANSITIONS, type Transition } from './transitions.ts';
export {
  checkOptions,
  checksAnnounced,
  checksCommandOf,
  checksNotRun,
  checksOf,
  judgeTurn,
  MAX_ROUNDS,
  repairRequest,
  standingChecksOf,
} from './turn-checks.ts';
export {
  addUsage,
  type Budget,
  NO_USAGE,
  overrun,
  remainder,
  sessionProblem,
  shareOf,
  tighter,
  usageSince,
} from './usage.ts';
export {
  type Program,
  STEP_KINDS,
  type Step,
  type StepKind,
  type StepOutcome,
  type StepProblem,
  stepName,
  stepsBegun,
  WITNESSES,
  WORK,
  type WorkflowJob,
} from './workflow.ts';
export {
  describeWorktree,
  hasChanges,
  leftBehind,
  newWorktree,
  notSavedNotice,
  refOf,
  type SavedWork,
  type Snapshot,
  type Unsaved,
  type Worktree,
  wholeDiffFile,
} from './worktree.ts';
export type { CommandRun, Findings, Integration, WorktreeCommand } from './worktree-command.ts';
