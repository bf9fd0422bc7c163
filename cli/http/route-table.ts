import type { Context } from 'hono';
import { OPERATIONS } from '../../client/engine.ts';
import type { OperationName } from '../../client/index.ts';
import { CLIENT_HEADERS } from '../../client/request.ts';
import { COMMAND_WORDING, LIBRARY_WORDING, objectText } from '../../client/wording.ts';
import type { StepArguments, Wording } from '../../engine/base/index.ts';
import { AGENT_SQUAD_ROUTES } from '../agent-squad/http/routes.ts';
import { type Route, routeOf } from '../routes/route.ts';
/** Every route that answers with JSON. One with fewer parameters comes first, so that `/jobs/wait` is no job's id. */
export const ROUTES: Route[] = [
  ...(Object.keys(OPERATIONS) as OperationName[]).map(routeOf),
  ...AGENT_SQUAD_ROUTES,
].sort((a, b) => a.route.split(':').length - b.route.split(':').length);

/** Says the next step as a request. */
const HTTP_WORDING: Wording = {
  step(name, args) {
    if (!Object.hasOwn(OPERATIONS, name)) return COMMAND_WORDING.step(name, args);
    const rest: Partial<StepArguments> = { ...args, all: undefined };
    const route = OPERATIONS[name as OperationName].route.replace(/:(\w+)/g, (_match, key: string) => {
      const value = rest[key];
      rest[key] = undefined;
      return value === undefined ? `{${key}}` : encodeURIComponent(value);
    });
    return [`\`${route}\``, objectText(rest)].filter(Boolean).join(' with ');
  },
  argument: (name) => name,
};

export function wordingFor({ req }: Context): Wording {
  const asked = req.header(CLIENT_HEADERS.wording);
  if (asked === 'command') return COMMAND_WORDING;
  return asked === 'library' ? LIBRARY_WORDING : HTTP_WORDING;
}
