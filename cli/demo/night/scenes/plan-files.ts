/** The files that the plan's tasks add to `shop-api`. */
export const EXPORT_FILES = {
  'src/export/rows.js': `export function toRows(orders) {
  return orders.flatMap(({ number, customer, placedAt, items }) =>
    items.map(({ sku, quantity, price }) => ({ number, customer, placedAt, sku, quantity, price })),
  );
}
`,
  'src/export/csv.js': `const NEEDS_QUOTES = /[",\\r\\n]/;

function cell(value) {
  const text = String(value ?? '');
  return NEEDS_QUOTES.test(text) ? '"' + text.replaceAll('"', '""') + '"' : text;
}

export function toCsv(rows) {
  if (rows.length === 0) return '';
  const columns = Object.keys(rows[0]);
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column]))];
  return lines.map((line) => line.map(cell).join(',') + '\\r\\n').join('');
}
`,
  'test/csv.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toCsv } from '../src/export/csv.js';

test('the first line names the columns', () => {
  assert.equal(toCsv([{ sku: 'mug', quantity: 2 }]), 'sku,quantity\\r\\nmug,2\\r\\n');
});

test('commas, quotes and line breaks survive', () => {
  assert.equal(toCsv([{ name: 'Lee, "Sam"\\nJr' }]), 'name\\r\\n"Lee, ""Sam""\\nJr"\\r\\n');
});
`,
  'src/export/json.js': `export function toJsonLines(rows) {
  return rows.map((row) => JSON.stringify(row) + '\\n').join('');
}
`,
  'src/export/archive.js': `const KEPT_DAYS = 30;
const DAY_MS = 86_400_000;

export function isExpired({ createdAt }, now = new Date()) {
  return now - new Date(createdAt) > KEPT_DAYS * DAY_MS;
}
`,
  'docs/export.md': `# Exporting orders

GET /orders/export gives one row for each item that was ordered.

Set format to csv for a spreadsheet, or to json for one JSON object a line.

Exports are kept for 30 days.
`,
};
