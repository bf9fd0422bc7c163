// Writes the library's type declarations. They need no other package's types, but for zod's in a workflow.
import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { root } from './setup.js';

/** The files that the package's exports come from. The compiler writes their declarations. */
const WRITTEN_BY_HAND = [
  'client/index.ts',
  'client/types.ts',
  'client/connect.ts',
  'client/workflow.ts',
  'client/workflow-test.ts',
  'engine/base/errors.ts',
];

export async function writeDeclarations(outDir) {
  rmSync(outDir, { recursive: true, force: true });
  const flags = [
    '--ignoreConfig',
    '--declaration',
    '--emitDeclarationOnly',
    '--noCheck',
    '--noResolve',
    '--target',
    'es2023',
  ];
  const compiler = `${root}node_modules/typescript/bin/tsc`;
  execFileSync(process.execPath, [compiler, ...flags, '--rootDir', root, '--outDir', outDir, ...WRITTEN_BY_HAND], {
    cwd: root,
  });
  // Of the engine, the package has only its errors.
  writeFileSync(`${outDir}/engine/base/index.d.ts`, "export * from './errors.ts';\n");
  writeFileSync(`${outDir}/client/operation-types.d.ts`, operationTypes(await loadRegistry()));
}

async function loadRegistry() {
  const contents = "export { OPERATIONS, inputSchemaOf, outputSchemaOf, publicEvent } from './client/engine.ts';";
  const outfile = `${root}dist/registry-${process.pid}.mjs`;
  await build({
    stdin: { contents, resolveDir: root },
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    mainFields: ['module', 'main'],
  });
  return import(outfile).finally(() => rmSync(outfile));
}

/** Every operation's arguments and result, from the same JSON Schemas as the OpenAPI document has. */
function operationTypes({ OPERATIONS, inputSchemaOf, outputSchemaOf, publicEvent }) {
  const named = {};
  const operations = Object.entries(OPERATIONS).map(([name, { summary, input, inputJsonSchema, output }]) => {
    const [takes, gives] = [inputJsonSchema?.() ?? inputSchemaOf(input), outputSchemaOf(output, named)].map(typeOf);
    return `${comment(summary)}'${name}': { input: ${takes}; output: ${gives} };`;
  });
  outputSchemaOf(publicEvent, named);
  const shapes = Object.entries(named).map(([name, schema]) => `export type ${name} = ${typeOf(schema)};`);
  return `${shapes.join('\n')}\nexport interface OperationTypes {\n${operations.join('\n')}\n}\n`;
}

const comment = (text) => (text ? `/** ${text.replaceAll('*/', '* /')} */\n` : '');

function typeOf(schema) {
  const { $ref, type, items, properties, additionalProperties, required = [] } = schema;
  const values = 'const' in schema ? [schema.const] : schema.enum;
  const alternatives =
    schema.anyOf ?? schema.oneOf ?? (Array.isArray(type) && type.map((one) => ({ ...schema, type: one })));
  if ($ref) return $ref.split('/').at(-1);
  if (schema.allOf) return schema.allOf.map(typeOf).join(' & ');
  if (values) return values.map((value) => JSON.stringify(value)).join(' | ');
  if (alternatives) return alternatives.map(typeOf).join(' | ');
  if (type === 'array') return `Array<${typeOf(items ?? {})}>`;
  if (type !== 'object') return type === 'integer' ? 'number' : (type ?? 'unknown');
  const fields = Object.entries(properties ?? {}).map(
    ([key, field]) =>
      `${comment(field.description)}${key}${required.includes(key) ? `: ${typeOf(field)}` : `?: ${typeOf(field)} | undefined`};`,
  );
  if (additionalProperties)
    fields.push(`[key: string]: ${fields.length > 0 ? 'unknown' : typeOf(additionalProperties)};`);
  return fields.length > 0 ? `{\n${fields.join('\n')}\n}` : 'Record<string, never>';
}
