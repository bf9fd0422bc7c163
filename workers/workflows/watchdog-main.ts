import { Session } from 'node:inspector';
import { workerData } from 'node:worker_threads';
import { MAX_SCRIPT_BUSY_MS, MAX_SCRIPT_MEMORY_MB } from '../../engine/base/index.ts';
import { PROGRAM_SCHEME } from '../../engine/model/index.ts';
import { BUSY_STOP, MEMORY_STOP, sayLastWords } from './last-words.ts';

/** A thread beside a script. It stops one that never yields or takes too much memory, and says where the script was. */

const LOOK_MS = 50;
/** A pause may land in Node's own code with no frame of the script above it, and is then tried again. */
const PAUSES = 200;
/** How long the script gets to pause. One that is deep in native code is stopped without a place. */
const PAUSE_MS = 3000;

/** The main thread counts this up whenever its event loop turns. */
const beats = new Int32Array(workerData as SharedArrayBuffer);

/** Time on a core, not on the clock, so that neither a busy machine nor a laptop's sleep counts against a script. */
function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

let last = { beat: 0, cpu: cpuMs() };
const looking = setInterval(() => {
  const beat = Atomics.load(beats, 0);
  if (beat !== last.beat) last = { beat, cpu: cpuMs() };
  if (process.memoryUsage.rss() > MAX_SCRIPT_MEMORY_MB * 2 ** 20) stop(MEMORY_STOP);
  else if (cpuMs() - last.cpu > MAX_SCRIPT_BUSY_MS) stop(BUSY_STOP);
}, LOOK_MS);

function stop(reason: typeof BUSY_STOP): void {
  clearInterval(looking);
  const end = (stack: string) => {
    try {
      sayLastWords(reason, stack);
    } finally {
      process.kill(process.pid, 'SIGKILL');
    }
  };
  setTimeout(() => end(''), PAUSE_MS);
  const session = new Session();
  const urls = new Map<string, string>();
  let pauses = 0;
  session.connectToMainThread();
  session.on('Debugger.scriptParsed', ({ params }) => urls.set(params.scriptId, params.url));
  session.on('Debugger.paused', ({ params }) => {
    const frames = params.callFrames.map(
      ({ location: { scriptId, lineNumber, columnNumber = 0 } }) =>
        `${urls.get(scriptId)}:${lineNumber + 1}:${columnNumber + 1}`,
    );
    if (frames.some((frame) => frame.startsWith(PROGRAM_SCHEME)) || ++pauses > PAUSES) end(frames.join('\n'));
    else session.post('Debugger.stepInto');
  });
  session.post('Debugger.enable', () => session.post('Debugger.pause'));
}
