/** The names of Agent Squad that reach below the fronts, because its subagents and its users' files have them. */

/** What a subagent's variables begin with, as in `SQUAD_ALIAS`. It gets each under both. */
export const VARIABLE_PREFIXES = ['SQUAD_', 'AGENT_SQUAD_'];

/** The lines around a question in a model's reply. */
export const CHOICE_MARKERS = { open: '%%AGENT_SQUAD_CHOICE%%', close: '%%END_AGENT_SQUAD_CHOICE%%' };

/** Names the CLI that owns the sessions which a process starts. */
export const OWNER_VARIABLE = 'AGENT_SQUAD_OWNER_CLI';
