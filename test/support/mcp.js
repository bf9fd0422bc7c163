/** The built shim behind a real MCP client of the revisions before 2026-07-28. */
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { onTestFinished } from 'vitest';
import { programFile } from './squad.js';

const MAX_RESULT_BYTES = 24_000;

/** Connects for the running test. `name` is the host's `clientInfo.name`. With `elicit`, it answers forms. */
export async function connectMcp(
  squad,
  { name = 'test-host', env, elicit, cwd = squad.work, program = 'squad-mcp', file = programFile(program) } = {},
) {
  const client = new Client({ name, version: '1' }, { capabilities: elicit ? { elicitation: {} } : {} });
  if (elicit) client.setRequestHandler(ElicitRequestSchema, ({ params }) => elicit(params));
  const args = [file];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd, env: { ...squad.env, ...env } }),
  );
  onTestFinished(() => client.close());

  /** The whole result, which must keep to the size limit. The options are the SDK's, and `meta`. */
  async function result(tool, input = {}, { meta, ...options } = {}) {
    const request = { name: tool, arguments: input, _meta: meta };
    const answer = await client.callTool(request, undefined, { timeout: 170_000, ...options });
    const bytes = Buffer.byteLength(JSON.stringify(answer));
    if (bytes > MAX_RESULT_BYTES) throw new Error(`${tool} gave ${bytes} bytes`);
    return answer;
  }

  const expecting =
    (isError) =>
    async (...call) => {
      const answer = await result(...call);
      if (answer.isError !== isError)
        throw new Error(`${call[0]}: isError is ${answer.isError}: ${answer.content[0].text}`);
      return answer.structuredContent;
    };
  const call = expecting(false);

  return {
    client,
    result,
    /** The value of a call that must succeed. */
    call,
    /** The value of a call that must be marked as an error. */
    fail: expecting(true),
    async readArtifact(artifact_id, from = 0) {
      let content = '';
      for (let offset = from; offset !== null; ) {
        const page = await call('get_artifact', { artifact_id, offset });
        content += page.artifact.content;
        offset = page.next_offset;
      }
      return content;
    },
  };
}
