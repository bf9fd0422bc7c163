import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { decodeText, readTextFile } from '../../engine/base/input/text.ts';
import { makeProject, refusalOf } from './fixture.js';

const utf16le = (text) => Buffer.from(text, 'utf16le');
const utf16be = (text) => utf16le(text).swap16();

describe('decodeText', () => {
  test.each(['a', 'model: café\r\n', '一つ目を直して 🙂\n', 'Исправь тест\n', '\x1b[31mred\x1b[0m\n'])(
    'reads %j as UTF-8, and as UTF-16 with a byte order mark',
    (text) => {
      expect(decodeText(Buffer.from(text), 'input')).toBe(text);
      for (const encode of [Buffer.from, utf16le, utf16be]) {
        expect(decodeText(encode(`\ufeff${text}`), 'input')).toBe(text);
      }
    },
  );

  test.each([
    ['gzip', gzipSync('some text')],
    ['an executable', Buffer.from([0x7f, 0x45, 0x4c, 0x46, 2, 1, 1, 0, 0, 0, 0x3e, 0])],
    ['a NUL in UTF-8', Buffer.from('one\0two three')],
    ['half a UTF-16 character', utf16le('\ufeffab').subarray(0, 5)],
    ['UTF-16 without its mark', utf16le('model: a')],
    ['Latin-1', Buffer.from('café', 'latin1')],
  ])('refuses %s', (_name, bytes) => {
    expect(() => decodeText(bytes, 'input')).toThrow('input is binary data, or text that is neither UTF-8 nor');
  });
});

describe('readTextFile', () => {
  test('takes a file at the limit and refuses one byte more', () => {
    const { write, work } = makeProject();
    const file = write(join(work, 'prompt'), 'x'.repeat(100_000));
    expect(readTextFile(file, 100_000)).toHaveLength(100_000);
    expect(refusalOf(() => readTextFile(file, 99_999)).code).toBe('input_too_large');
  });

  test('stops reading an endless device', () => {
    expect(refusalOf(() => readTextFile('/dev/zero', 1000)).code).toBe('input_too_large');
  });

  test('reads a pipe to its end', async () => {
    const pipe = join(makeProject().work, 'pipe');
    spawnSync('mkfifo', [pipe]);
    const writer = spawn('sh', ['-c', '{ echo one; echo two; } > "$0"', pipe]);
    expect(readTextFile(pipe, 1000)).toBe('one\ntwo\n');
    await once(writer, 'exit');
  });

  test('says when the path is missing or a directory', () => {
    const { work } = makeProject();
    expect(() => readTextFile(join(work, 'none'), 10)).toThrow('does not exist');
    expect(() => readTextFile(work, 10)).toThrow('is a directory');
  });
});
