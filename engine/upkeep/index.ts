/** Pruning, export and import, which concern the records of every feature. */
export { exportToFile, importFromFile } from './export-file.ts';
export { sweepEnvironments } from './orphans.ts';
export { pruneBefore } from './prune.ts';
