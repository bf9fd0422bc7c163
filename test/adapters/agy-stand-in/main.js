/**
 * Stands in for `agy`, whose real program needs a Google login. It follows agy's changelog and published captures of
 * its output, so it shows that Squad speaks that protocol, and not that agy does. The first argument is its version.
 */
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { flag, isSignedOut } from './agent.js';

const [version, command] = process.argv.slice(2);
appendFileSync(join(process.env.TMPDIR, 'agy-calls'), `${process.argv.slice(3).join(' ')}\n`);

if (command === '--version') console.log(version);
else if (command === 'acp') await import('./acp.js');
else if (isSignedOut) {
  console.error('Authentication required. Please sign in.');
  process.exitCode = 1;
} else if (command === 'models') console.log('gemini-flash\tGemini Flash\ngemini-pro\tGemini Pro');
else await import(flag('input-format') ? './stream.js' : './terminal.js');
