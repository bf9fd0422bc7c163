/** Sessions, with their messages, artifacts and choices. */

import { z } from 'zod';
import { listSessionChoices } from '../../../engine/api/choice-history.ts';
import { listChoices, requestChoice, storeAnswer, waitForChoice } from '../../../engine/api/choices.ts';
import { getMessages } from '../../../engine/api/messages.ts';
import { operation } from '../../../engine/api/operation.ts';
import { showSession } from '../../../engine/api/sessions.ts';
import { getArtifact, postArtifact } from '../../../engine/core/artifacts.ts';
import { listSessions, startSession } from '../../../engine/core/sessions.ts';
import { directory, listOf, route } from './route.ts';

export const SESSION = '/v1/sessions/:session_id';

const start = operation(startSession.schema.extend({ cwd: directory }), startSession);

const sessions = operation(
  z.object({
    cwd: directory.optional(),
    limit: z.int().positive().optional().describe('Only the most recently active'),
  }),
  async (engine, caller, { cwd, limit = Number.MAX_SAFE_INTEGER }) => {
    const found = await listSessions(engine, caller, { all: !cwd, limit });
    return { sessions: found.sort((a, b) => b.created_at.localeCompare(a.created_at)) };
  },
);

const choices = operation(listSessionChoices.schema, async (...call) => ({
  choices: await listSessionChoices(...call),
}));

export const SESSION_ROUTES = [
  route('POST /v1/sessions', 'startSession', 'Start a session', start),
  route('GET /v1/sessions', 'listSessions', 'Sessions, newest first', sessions),
  route(`GET ${SESSION}`, 'showSession', 'A session with its subagents, messages and artifacts', showSession),
  route(`GET ${SESSION}/messages`, 'getMessages', 'The newest messages, oldest first', getMessages, {
    whenUnknown: { messages: [], total: 0 },
  }),
  route(`POST ${SESSION}/artifacts`, 'postArtifact', 'Store a text', postArtifact),
  route('GET /v1/artifacts/:artifact_id', 'getArtifact', 'Read an artifact', getArtifact),
  route(`POST ${SESSION}/choices`, 'requestChoice', 'Ask for a decision', requestChoice),
  route(`GET ${SESSION}/choices`, 'listSessionChoices', 'Pending and settled choices, oldest first', choices, {
    whenUnknown: { choices: [] },
  }),
  route(`POST ${SESSION}/choices/:choice_id/resolve`, 'resolveChoice', 'Answer a choice', storeAnswer),
  route(`POST ${SESSION}/choices/:choice_id/wait`, 'waitForChoice', 'Wait for the answer to a choice', waitForChoice),
  route('GET /v1/choices', 'listChoices', 'The pending choices of all sessions', listOf('choices', listChoices)),
];
