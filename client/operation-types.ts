/** The types that come from the registry. For the package, the build writes them out in full in this file's place. */

export type { OperationTypes, PublicEvent as SquadEvent } from '../engine/api/index.ts';
