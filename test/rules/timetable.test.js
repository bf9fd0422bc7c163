/** When a schedule is due. */
import { describe, expect, test } from 'vitest';
import { latestSlots, slotsAfter } from '../../engine/model/timetable.ts';
import { readTiming, timingInWords } from '../../engine/schedules/timing.ts';

const HOUR = 3_600_000;
const short = (slots) => slots.map((slot) => new Date(slot).toISOString().slice(5, 16));
const NEW_YORK = 'America/New_York';

describe('through a change of the clocks', () => {
  test.each([
    ['a time of day stays', '0 9 * * *', NEW_YORK, '2027-03-13T00:00Z', ['03-13T14:00', '03-14T13:00', '03-15T13:00']],
    [
      'a skipped time runs late',
      '30 2 * * *',
      NEW_YORK,
      '2027-03-13T00:00Z',
      ['03-13T07:30', '03-14T07:30', '03-15T06:30'],
    ],
    [
      'a skipped time joins the next',
      '30 2,3 * * *',
      NEW_YORK,
      '2027-03-14T00:00Z',
      ['03-14T07:30', '03-15T06:30', '03-15T07:30'],
    ],
    [
      'a repeated time runs once',
      '30 1 * * *',
      NEW_YORK,
      '2027-11-06T00:00Z',
      ['11-06T05:30', '11-07T05:30', '11-08T06:30'],
    ],
    [
      'an hourly one has no gap',
      '0 * * * *',
      NEW_YORK,
      '2027-11-07T04:30Z',
      ['11-07T05:00', '11-07T06:00', '11-07T07:00'],
    ],
    [
      'an hourly one has no extra',
      '0 * * * *',
      NEW_YORK,
      '2027-03-14T05:30Z',
      ['03-14T06:00', '03-14T07:00', '03-14T08:00'],
    ],
    [
      'midnight that does not exist',
      '0 0 * * *',
      'America/Santiago',
      '2027-09-04T00:00Z',
      ['09-04T04:00', '09-05T04:00', '09-06T03:00'],
    ],
    [
      'a change of half an hour',
      '10,35 2 * * *',
      'Australia/Lord_Howe',
      '2027-10-02T00:00Z',
      ['10-02T15:35', '10-02T15:40', '10-03T15:10'],
    ],
  ])('%s', async (_, cron, tz, from, expected) => {
    expect(short(await slotsAfter({ cron, tz }, Date.parse(from), 3))).toEqual(expected);
  });

  test.each([
    [NEW_YORK, '2027-03-14T07:00Z'],
    [NEW_YORK, '2027-11-07T06:00Z'],
    ['Europe/Berlin', '2027-10-31T01:00Z'],
    ['Australia/Lord_Howe', '2027-10-02T15:30Z'],
  ])('the slots in %s around %s are the same from wherever they are asked for', async (tz, change) => {
    const start = Date.parse(change) - 3 * HOUR;
    for (const cron of ['30 1 * * *', '10,35 2 * * *', '*/20 * * * *', '*/20 1-3 * * *']) {
      const all = await slotsAfter({ cron, tz }, start, 30);
      for (let from = start; from < start + 6 * HOUR; from += 11 * 60_000) {
        expect(await slotsAfter({ cron, tz }, from, 1), cron).toEqual([all.find((slot) => slot > from)]);
        expect(await latestSlots({ cron, tz }, start, from, 2), cron).toEqual(
          all.filter((slot) => slot <= from).slice(-2),
        );
      }
    }
  });
});

test('the latest of millions of slots are found without the others', async () => {
  const now = Date.parse('2027-06-01T00:00:07Z');
  for (const timing of [{ cron: '*/5 * * * * *' }, { every_ms: 5000, from: 0 }])
    expect(await latestSlots({ tz: NEW_YORK, ...timing }, 0, now, 2)).toEqual([now - 7000, now - 2000]);
});

describe('as people write it', () => {
  const now = Date.parse('2027-01-15T20:00:00Z');
  const read = (options, env = { TZ: 'Europe/Berlin' }) => readTiming(options, env, now);

  test.each([
    ['22:30', '01-15T21:30'],
    ['9:00', '01-16T08:00'],
    ['9 PM', '01-16T20:00'],
    ['12am', '01-15T23:00'],
    ['Tomorrow at 9am', '01-16T08:00'],
    ['2027-07-01 09:00', '07-01T07:00'],
    ['2027-07-01T09:00:00.000Z', '07-01T09:00'],
    ['2027-07-01T09:00-0400', '07-01T13:00'],
    ['in 90 minutes', '01-15T21:30'],
    ['+2h', '01-15T22:00'],
    ['２２：３０', '01-15T21:30'],
  ])('at %s', async (at, expected) => expect(short([(await read({ at })).at])).toEqual([expected]));

  test.each([
    [{ cron: ' 0  3 * * MON-FRI\n' }, 'At 03:00, Monday through Friday (Europe/Berlin)'],
    [{ cron: '“0 3 * * *”', tz: 'america/new york' }, 'At 03:00, every day (America/New_York)'],
    [{ cron: '@Daily', tz: 'utc' }, 'At 00:00, every day (UTC)'],
    [{ cron: '0 3 1 * 1' }, 'At 03:00, on day 1 of the month, and also on Monday (Europe/Berlin)'],
    [{ cron: '0 0 29 2 *' }, 'At 00:00, on day 29 of the month, only in February (Europe/Berlin)'],
    [{ every: 1.5 * HOUR }, 'Every 1h 30m'],
    [{ at: '22:30' }, 'Once, at 2027-01-15 22:30 (Europe/Berlin)'],
  ])('%o is said in words', async (options, words) => expect(await timingInWords(await read(options))).toBe(words));

  test.each([
    [{}, 'has no time'],
    [{ cron: '@daily', at: '22:30' }, 'several times'],
    [{ cron: '0 3' }, '2 of the five fields'],
    [{ cron: '0 25 * * *' }, 'cannot be read'],
    [{ cron: '0 0 31 2,4 *' }, /never due|cannot be read/],
    [{ cron: '* * * * * *' }, '1s apart'],
    [{ cron: '*/7 * * * * *' }, '4s apart'],
    [{ every: 4999 }, 'apart'],
    [{ at: '9' }, 'not a time'],
    [{ at: '2027-02-30 09:00' }, 'not a time'],
    [{ at: '03/04/2027 09:00' }, 'not a time'],
    [{ at: 'today 9:00' }, '2027-01-15 09:00:00 in Europe/Berlin is past'],
    [{ at: '22:30', tz: 'EST' }, 'not the name of a time zone'],
  ])('%o is refused', (options, message) => expect(read(options)).rejects.toThrow(message));

  test('the zone of TZ is read as the system reads it, or asked for', async () => {
    for (const TZ of ['Asia/Tokyo', ':Asia/Tokyo', ':/usr/share/zoneinfo/Asia/Tokyo'])
      expect((await read({ at: '23:00' }, { TZ })).tz).toBe('Asia/Tokyo');
    await expect(read({ at: '23:00' }, { TZ: 'CET-1CEST,M3.5.0,M10.5.0/3' })).rejects.toThrow(
      'cannot tell your time zone',
    );
  });

  test('a city is answered with its zone', () =>
    expect(read({ every: HOUR, tz: 'Tokyo' })).rejects.toMatchObject({ hint: 'Did you mean Asia/Tokyo?' }));
});
