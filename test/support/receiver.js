/** A server on loopback that takes notifications, as a webhook, ntfy or Slack would. */
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

export const HOOK_SECRET = `whsec_${Buffer.from('a secret that signs the test hooks').toString('base64')}`;

/** `answer` gives the status for a request, or nothing to leave it hanging. `taken` has those that got a 200. */
export async function startReceiver() {
  const arrivals = new EventEmitter().setMaxListeners(0);
  const server = createServer(async (request, response) => {
    const raw = await text(request).catch(() => undefined);
    if (raw === undefined) return;
    const got = { path: request.url, headers: request.headers, raw, body: JSON.parse(raw) };
    got.status = receiver.answer(got);
    receiver.tries.push(got);
    if (got.status === 200) receiver.taken.push(got);
    if (got.status) response.writeHead(got.status, { location: '/elsewhere' }).end('ok');
    arrivals.emit('request');
  });
  server.on('connect', ({ url }, socket) => {
    receiver.tunnels.push(url);
    socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const receiver = {
    url: `http://127.0.0.1:${server.address().port}`,
    answer: () => 200,
    tries: [],
    taken: [],
    /** What it was asked for as a proxy. It opens none of them. */
    tunnels: [],
    /** Each thing that the webhooks told, whether it came alone or in a burst, and once however often it was sent. */
    items(path = '/hook') {
      const byId = new Map(
        receiver.taken.filter((got) => got.path === path).map((got) => [got.headers['webhook-id'], got.body]),
      );
      return [...byId.values()].flatMap(({ type, data }) => data.items ?? { type, ...data });
    },
    /** Gives the first value of `look` that is not empty. */
    async until(look) {
      for (;;) {
        const found = look();
        if (found) return found;
        await once(arrivals, 'request');
      }
    },
    item: (matches, path) => receiver.until(() => receiver.items(path).find(matches)),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return receiver;
}
