import { setTimeout as sleep } from 'node:timers/promises';

/** For what nothing announces. False if `ms` pass first. */
export async function pollUntil(isDone: () => boolean | Promise<boolean>, ms: number): Promise<boolean> {
  const deadline = performance.now() + ms;
  for (let pause = 1; !(await isDone()); pause = Math.min(pause + 1, 20)) {
    if (performance.now() > deadline) return false;
    await sleep(pause);
  }
  return true;
}
