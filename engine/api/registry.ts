import type { z } from 'zod';
import { listAgents, showAgent } from './operations/agents.ts';
import { getArtifact, messageAsArtifact, postArtifact, skimArtifacts } from './operations/artifacts.ts';
import {
  choiceHistory,
  listChoices,
  markChoicesSeen,
  markChoicesUnseen,
  requestChoice,
  resolveChoice,
  waitForChoice,
} from './operations/choices.ts';
import { runCommand } from './operations/command.ts';
import { compareAttempts, diffTurn, listTurns } from './operations/conversation.ts';
import { inbox } from './operations/inbox.ts';
import {
  cancelJob,
  detachJob,
  markJobsSeen,
  pollJob,
  retryJob,
  waitForJob,
  waitForJobs,
} from './operations/jobs-control.ts';
import { browseJobs, findJobId, getJobLog, listJobs, showJob, skimJob } from './operations/jobs-read.ts';
import { testNotifications } from './operations/notify.ts';
import { hostLoad, overview } from './operations/overview.ts';
import { listClis, listProjects } from './operations/places.ts';
import { addPlanText, addTasks, applyPlan, decideTask, steerPlan } from './operations/plans-change.ts';
import { diffPlan, listPlans, planLog, showPlan, showTask } from './operations/plans-read.ts';
import { delegate, delegateAttempts, delegateBatch } from './operations/run.ts';
import { changeScheduleState, createSchedule, listSchedules, showSchedule } from './operations/schedules.ts';
import { sendMessage } from './operations/send.ts';
import {
  browseSessions,
  listMessages,
  listSessions,
  showSession,
  skimMessages,
  startSession,
  takeNews,
} from './operations/sessions.ts';
import { exportStore, importStore, prune } from './operations/store.ts';
import { listSubagentTypes } from './operations/subagent-types.ts';
import {
  listContexts,
  listSubagents,
  showSubagent,
  spawnSubagent,
  stopSubagent,
  waitForSubagent,
} from './operations/subagents.ts';
import { showUsage } from './operations/usage.ts';
import {
  dryRunWorkflow,
  listAllWorkflows,
  previewRerun,
  rerunWorkflow,
  runWorkflow,
  showRun,
  showStep,
  showWorkflowInput,
} from './operations/workflows.ts';
import { applyWorktree, diffWorktree, discardWorktree, syncWorktree } from './operations/worktrees.ts';

/** Every operation, by the name that the library has it under. A new operation is one line here. */
export const OPERATIONS = {
  run: delegate,
  send: sendMessage,
  overview: overview,
  inbox: inbox,
  status: hostLoad,
  usage: showUsage,

  'projects.list': listProjects,
  'clis.list': listClis,

  'jobs.batch': delegateBatch,
  'jobs.attempts': delegateAttempts,
  'jobs.command': runCommand,
  'jobs.list': listJobs,
  'jobs.browse': browseJobs,
  'jobs.find': findJobId,
  'jobs.show': showJob,
  'jobs.logs': getJobLog,
  'jobs.skim': skimJob,
  'jobs.diff': diffTurn,
  'jobs.wait': waitForJob,
  'jobs.waitAll': waitForJobs,
  'jobs.poll': pollJob,
  'jobs.cancel': cancelJob,
  'jobs.detach': detachJob,
  'jobs.retry': retryJob,
  'jobs.markSeen': markJobsSeen,

  'choices.list': listChoices,
  'choices.history': choiceHistory,
  'choices.request': requestChoice,
  'choices.wait': waitForChoice,
  'choices.resolve': resolveChoice,
  'choices.markSeen': markChoicesSeen,
  'choices.markUnseen': markChoicesUnseen,

  'subagents.types': listSubagentTypes,
  'subagents.spawn': spawnSubagent,
  'subagents.list': listSubagents,
  'subagents.show': showSubagent,
  'subagents.turns': listTurns,
  'subagents.compare': compareAttempts,
  'subagents.contexts': listContexts,
  'subagents.wait': waitForSubagent,
  'subagents.stop': stopSubagent,
  'subagents.diff': diffWorktree,
  'subagents.apply': applyWorktree,
  'subagents.sync': syncWorktree,
  'subagents.discard': discardWorktree,

  'agents.list': listAgents,
  'agents.show': showAgent,

  'sessions.start': startSession,
  'sessions.list': listSessions,
  'sessions.browse': browseSessions,
  'sessions.show': showSession,

  'messages.list': listMessages,
  'messages.skim': skimMessages,

  'notices.take': takeNews,

  'artifacts.post': postArtifact,
  'artifacts.get': getArtifact,
  'artifacts.ofMessage': messageAsArtifact,
  'artifacts.skim': skimArtifacts,

  'plans.add': addTasks,
  'plans.addText': addPlanText,
  'plans.list': listPlans,
  'plans.show': showPlan,
  'plans.diff': diffPlan,
  'plans.log': planLog,
  'plans.steer': steerPlan,
  'plans.apply': applyPlan,

  'tasks.show': showTask,
  'tasks.decide': decideTask,

  'workflows.list': listAllWorkflows,
  'workflows.run': runWorkflow,
  'workflows.dryRun': dryRunWorkflow,
  'workflows.input': showWorkflowInput,
  'workflows.show': showRun,
  'workflows.step': showStep,
  'workflows.rerun': rerunWorkflow,
  'workflows.previewRerun': previewRerun,

  'schedules.add': createSchedule,
  'schedules.list': listSchedules,
  'schedules.show': showSchedule,
  'schedules.control': changeScheduleState,

  'notify.test': testNotifications,

  'store.prune': prune,
  'store.export': exportStore,
  'store.import': importStore,
};

export type OperationName = keyof typeof OPERATIONS;

/** Each operation's arguments and result, as TypeScript knows them. */
export type OperationTypes = {
  [Name in OperationName]: {
    input: z.input<(typeof OPERATIONS)[Name]['input']>;
    output: z.output<(typeof OPERATIONS)[Name]['output']>;
  };
};
