/** The package's exports. docs/library.md describes them. */

export { type ErrorCode, type ErrorKind, SquadError } from '../engine/base/index.ts';
export { connect } from './connect.ts';
export type { SquadEvent } from './operation-types.ts';
export type { CallOptions, ConnectOptions, EventsOptions, InputOf, OperationName, ResultOf, Squad } from './types.ts';
