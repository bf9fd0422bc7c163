/** Compares each schedule's slots with the clock, with the jobs in the store, and with what the webhook was told. */

export function checkSchedules({ schedules, pausedAt, everyMs, jobs, items, tries }) {
  const violations = [];
  for (const { name, added_at, slots } of schedules) {
    const violation = (kind, detail) => violations.push({ kind, detail: `${name}: ${detail}` });
    // A row with `until` stands for every slot up to then, as after the clock has jumped a day.
    const recorded = slots.map(({ due_at, until = due_at }) => [Date.parse(due_at), Date.parse(until)]);
    for (let due = Math.ceil(Date.parse(added_at) / everyMs + 1e-9) * everyMs; due <= pausedAt; due += everyMs) {
      const times = recorded.filter(([first, last]) => first <= due && due <= last).length;
      if (times !== 1) violation(times === 0 ? 'slot unrecorded' : 'slot fired twice', new Date(due).toISOString());
    }

    const started = slots.filter(({ outcome }) => outcome === 'started');
    for (const { job_id } of jobs.filter(({ prompt }) => prompt.startsWith(name)))
      if (started.filter((slot) => slot.job_id === job_id).length !== 1)
        violation('slot fired twice', `${job_id} is not the work of exactly one slot`);
    for (const { due_at, outcome, reason } of slots.filter(({ outcome }) => ['failed', 'queued'].includes(outcome)))
      violation('wrong outcome', `${due_at} is ${outcome}: ${reason}`);

    for (const { job_id, result } of started) {
      const told = items.filter((item) => item.job_id === job_id).map(({ type }) => type);
      for (const type of name === 'asking' ? ['question', 'finished'] : ['finished']) {
        const times = told.filter((some) => some === type).length;
        if (times !== 1)
          violation(times === 0 ? 'notification lost' : 'told twice', `${type} of ${job_id}, which is ${result}`);
      }
    }
  }
  for (const { job_id, title } of items.filter(({ title }) => title.includes('of the workflow')))
    violations.push({ kind: 'told of a step', detail: `${job_id}: ${title}` });

  const count = (outcome) => schedules.flatMap(({ slots }) => slots).filter((slot) => slot.outcome === outcome).length;
  const messages = new Set(tries.map(({ headers }) => headers['webhook-id'])).size;
  const figures = {
    'slots started': count('started'),
    'slots skipped': count('skipped'),
    'slots missed': count('missed'),
    'things told': items.length,
    messages,
    'messages sent again': tries.length - messages,
  };
  return { violations, figures };
}
