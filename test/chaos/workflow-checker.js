/** Compares what each workflow's script says that it asked with what the mock CLI heard, and what the commands wrote. */

import { isDeepStrictEqual } from 'node:util';

export function checkRuns({ runs, commands: written }, agentLog) {
  const violations = [];
  const heard = agentLog.flatMap(({ event, text }) => (event === 'prompt' && /^step (\S+)/m.exec(text)?.[1]) || []);
  const times = (list, word) => list.filter((each) => each === word).length;

  for (const { name, result, given } of runs) {
    const violation = (kind, detail) => violations.push({ kind, detail: `${name} (${result.job_id}): ${detail}` });
    if (result.state !== 'completed') {
      // Squad stops a replay that it sees go another way.
      const hasDiverged = result.error?.message.startsWith('Played again');
      violation(hasDiverged ? 'replay diverged' : 'wrong outcome', `${result.state}: ${result.error?.message}`);
      continue;
    }
    const { asked, answers, commands } = result.output;
    const words = asked.map(({ word }) => word);
    const ofRun = heard.filter((word) => new RegExp(`^${name}[-c]`).test(word));
    for (const word of ofRun)
      if (!words.includes(word)) violation('replay diverged', `only an earlier play asked ${word}`);
    const calls = result.steps.filter(({ kind }) => kind === 'agent');
    if (calls.length !== words.length)
      violation('replay diverged', `${calls.length} calls are stored, and the script made ${words.length}`);
    for (const { word, reply } of asked) {
      if (times(ofRun, word) > 1) violation('prompt delivered twice', word);
      // The loser of a race may have been cancelled.
      if (reply === undefined) continue;
      if (!ofRun.includes(word)) violation('request not heard', word);
      if (reply !== word) violation('wrong reply', `${word} got ${reply}`);
    }
    if (!isDeepStrictEqual(answers, given)) violation('wrong answer', `it had ${answers}, and was given ${given}`);
    for (const [word, end] of commands) {
      const count = times(written, word);
      if (count > 1 || (end === 'done' && count === 0)) violation('command not run once', `${word} ran ${count} times`);
    }
    for (const { id, finished_at } of result.steps)
      if (finished_at > result.finished_at) violation('step outlived its run', id);
  }

  const steps = runs.flatMap(({ result }) => result.steps);
  const count = (check) => steps.filter(check).length;
  const figures = {
    runs: runs.length,
    'agent calls': count(({ kind }) => kind === 'agent'),
    children: count(({ kind }) => kind === 'workflow'),
    sleeps: count(({ kind }) => kind === 'sleep'),
    questions: count(({ kind }) => kind === 'ask'),
    commands: count(({ kind }) => kind === 'sh'),
    'commands cut off': count(({ error }) => error?.code === 'command_interrupted'),
  };
  return { violations, figures };
}
