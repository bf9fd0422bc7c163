// The licences of the packages that the bundles contain, which have to travel with their code.
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { root } from './setup.js';

const RULE = '='.repeat(80);
/** For a package that names this licence and leaves its text out. */
const MIT_TERMS = /Permission is.*/s.exec(readFileSync(`${root}LICENSE`, 'utf8'))[0].trim();

/** `files` are the bundles' sources, by their paths from the checkout. */
export function noticesFor(files) {
  const directories = new Set(files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = new Set([...directories].map((directory) => noticeOf(resolve(root, directory))));
  return ["Squad's programs contain code from these packages.\n", ...[...notices].sort()].join(`\n${RULE}\n`);
}

function noticeOf(directory) {
  const read = (file) => readFileSync(join(directory, file), 'utf8').trim();
  const { name, version, license, author, repository } = JSON.parse(read('package.json'));
  const texts = readdirSync(directory)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map(read);
  // The Unlicense sets no condition, so there is no text to pass on.
  if (texts.length === 0 && license !== 'Unlicense') {
    if (license !== 'MIT') throw new Error(`${name} comes with no licence text, so it cannot be bundled.`);
    texts.push(`Copyright (c) ${author?.name ?? author ?? `the authors of ${name}`}`, MIT_TERMS);
  }
  const heading = [`${name} ${version} (${license ?? 'see below'})`, repository?.url ?? repository].filter(Boolean);
  return `${[heading.join('\n'), ...texts].join('\n\n')}\n`;
}
