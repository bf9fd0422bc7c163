/** Workflows: scripts and modules whose calls are jobs, and whose runs outlast any crash. */
export { acceptRun, draftRun, type RunDraft, workflowSource } from './accept.ts';
export { type CheckedCall, UNANSWERED } from './calls/check.ts';
export { checkArguments, describeInput } from './input.ts';
export { RUN, WORKFLOW } from './kind.ts';
export { dryRun, rehearse } from './rehearse.ts';
export { acceptRerun, draftRerun } from './rerun.ts';
export { driveRun } from './run/drive.ts';
export { findRun, readSteps, removeRunRecords, runOutput, runUsage } from './run/records.ts';
export { findWorkflow, listWorkflows, WORKFLOW_SOURCES } from './source/catalog.ts';
export { type RunOptions, runOptions, termsOf } from './terms.ts';
