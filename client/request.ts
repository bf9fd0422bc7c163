/** How an operation is asked for over HTTP. It has no imports, since browsers use it too. */

/** With these a request says where its caller stands, how hints should name the next step, and which browser sends it. */
export const CLIENT_HEADERS = {
  directory: 'squad-directory',
  wording: 'squad-wording',
  browserKey: 'squad-browser-key',
};

/** `route` is a method and a path, in which each `:name` is an argument. `missing` is called for one that is not given. */
export function requestOf(route: string, args: unknown, missing: (key: string) => never) {
  const [method = '', template = ''] = route.split(' ');
  const rest: Record<string, unknown> = { ...(args as object) };
  const path = template.replace(/:(\w+)/g, (_match, key: string) => {
    const value = String(rest[key] ?? '');
    delete rest[key];
    // A URL would take either of the last two for a step between folders.
    return ['', '.', '..'].includes(value) ? missing(key) : encodeURIComponent(value);
  });
  return method === 'GET' ? { method, path: path + queryOf(rest) } : { method, path, body: JSON.stringify(rest) };
}

export function queryOf(args: Record<string, unknown>): string {
  const pairs = Object.entries(args).flatMap(([key, value]) =>
    [value ?? []].flat().map((item): [string, string] => [key, String(item)]),
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : '';
}
