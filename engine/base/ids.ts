import { randomBytes, randomUUID } from 'node:crypto';

export function newId(prefix: 'sess' | 'sub' | 'msg' | 'art' | 'ch' | 'ntf'): string {
  return `${prefix}_${randomUUID()}`;
}

/** Short, because people read and type these. */
export function newJobId(): string {
  return `job_${randomBytes(7).toString('hex')}`;
}

export function iso(time: number): string;
export function iso(time: number | undefined): string | null;
export function iso(time: number | undefined): string | null {
  return time === undefined ? null : new Date(time).toISOString();
}
