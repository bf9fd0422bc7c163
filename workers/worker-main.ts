import { Home } from '../engine/base/index.ts';
import { compileEagerly } from './processes/eager-compiler.ts';
import { openLog } from './processes/log.ts';
import { sendHeartbeats } from './stack/heartbeat.ts';
import { recordedAddress } from './stack/store-record.ts';
import { runWorker } from './worker.ts';

compileEagerly();
sendHeartbeats();
const home = Home.of(process.env);
const stopping = new AbortController();
// 'disconnect' is the supervisor's death. The next one starts its own workers.
for (const event of ['SIGTERM', 'SIGINT', 'disconnect']) process.on(event, () => stopping.abort());

runWorker(home, recordedAddress(home), stopping.signal).then(
  () => process.exit(0),
  (error) => {
    openLog(home, 'worker').fatal({ err: error }, 'could not run');
    process.exit(1);
  },
);
