import { join } from 'node:path';
import type { PathRule } from '../../adapters/common/adapter.ts';

export const writable = (path: string): PathRule => ({ path, isWritable: true });
export const readOnly = (path: string): PathRule => ({ path, isWritable: false });

export function writableExcept(path: string, names: string[]): PathRule[] {
  return [writable(path), ...names.map((name) => readOnly(join(path, name)))];
}
