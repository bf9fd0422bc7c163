import { addToMailbox, appendMessage, checkTakesWork, type Engine, newSubagentJob } from '../../core/index.ts';
import { type Caller, jobSettingsOf, type SpawnJob } from '../../model/index.ts';
import { addSubagent, createSubagents } from './create.ts';
import type { CheckedRequest } from './draft.ts';

/** Stores a new subagent with its assignment, and the job that starts its CLI. The assignment waits for a first turn. */
export async function acceptSpawn(engine: Engine, caller: Caller, checked: CheckedRequest, assignment: string) {
  const [job] = await createSubagents(engine, caller, [checked], async (tx, draft) => {
    const { subagent, config, notices } = draft;
    const request = {
      about: assignment,
      settings: jobSettingsOf(config),
      notices,
      parent: await addSubagent(tx, caller, draft),
    };
    await checkTakesWork(tx, subagent, request.settings);
    subagent.assignment_id = appendMessage(
      tx,
      { session_id: subagent.session_id, kind: 'main_to_sub', from: 'main', to: subagent.id },
      assignment,
    );
    return addToMailbox(tx, subagent, { ...newSubagentJob(tx, subagent, request), kind: 'spawn' });
  });
  return job as SpawnJob;
}
