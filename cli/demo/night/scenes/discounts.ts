/** A subagent with two finished turns in a worktree, whose diff waits for a review. */

import { SHOP_API } from '../repositories/shop-api.ts';
import { create, edit, reach, read, type Scene, spend } from './scene.ts';

const TASK = 'Replace the hard-coded coupon with discount codes that can expire and have a minimum order.';
const FOLLOW_UP = 'Record the discount on the order too, and describe the codes in the README.';
const CHECK = 'node test/cart.test.js';

const DISCOUNTS = `const CODES = new Map([
  ['WELCOME', { percent: 10 }],
  ['BULK15', { percent: 15, minimum: 10_000 }],
  ['SPRING5', { amount: 500, minimum: 2500, expires: '2025-06-01' }],
]);

/** The discount in whole cents. A code that is unknown or does not apply gives none. */
export function discountFor(code, subtotal, now = new Date()) {
  const rule = CODES.get(code?.trim().toUpperCase());
  if (!rule || subtotal < (rule.minimum ?? 0)) return 0;
  if (rule.expires && now >= new Date(rule.expires)) return 0;
  const discount = rule.amount ?? Math.round((subtotal * rule.percent) / 100);
  return Math.min(discount, subtotal);
}
`;

const NEW_TESTS = `test('a code needs its minimum order', () => {
  assert.equal(totalsOf(cartOf(9999, 'BULK15')).discount, 0);
  assert.equal(totalsOf(cartOf(10_000, 'BULK15')).discount, 1500);
});

test('an expired code gives nothing', () => {
  const cart = cartOf(3000, 'SPRING5');
  assert.equal(totalsOf(cart, new Date('2025-05-31')).discount, 500);
  assert.equal(totalsOf(cart, new Date('2025-06-01')).discount, 0);
});

test('WELCOME takes`;

const FIRST_REPLY = `Discount codes now live in \`src/discounts.js\`, and \`src/coupons.js\` is gone.

| Code | Discount | Minimum order | Expires |
| --- | --- | --- | --- |
| \`WELCOME\` | 10% | none | never |
| \`BULK15\` | 15% | 100.00 | never |
| \`SPRING5\` | 5.00 | 25.00 | 1 June 2025 |

- Discounts are **rounded to whole cents**. Before, 10% of 19.99 came to 199.9 cents.
- A code is matched in any letter case.
- \`totalsOf\` takes the time, so that expiry can be tested:

\`\`\`js
totalsOf(cart, new Date('2025-05-31'));
// { subtotal: 3000, discount: 500, shipping: 495, total: 2995 }
\`\`\``;

const SECOND_REPLY = `An order now records what was taken off, and by which code:

\`\`\`json
{ "number": 1001, "discount": { "code": "WELCOME", "amount": 200 }, "total": 2295 }
\`\`\`

| File | Change |
| --- | --- |
| \`src/checkout.js\` | Adds \`discount\`, and judges expiry at the time of the order |
| \`README.md\` | Says how codes work |

Two things to look at in review:

1. \`discount\` is \`null\` when no code applied.
2. Free shipping still goes by the subtotal **before** the discount.`;

export const discounts: Scene = {
  cues: () => ({
    [FOLLOW_UP]: [
      read(SHOP_API, 'src/checkout.js'),
      edit('src/checkout.js', 'const { total } = totalsOf(cart);', 'const { discount, total } = totalsOf(cart, now);'),
      edit(
        'src/checkout.js',
        '    total,\n',
        '    discount: discount > 0 ? { code: cart.coupon, amount: discount } : null,\n    total,\n',
      ),
      edit(
        'README.md',
        'The coupon WELCOME takes 10% off.',
        'Discount codes are listed in src/discounts.js. Each takes off a percentage or an amount,\nand may have a minimum order and a date on which it expires.',
      ),
      `say ${SECOND_REPLY}`,
      ...spend(0.31, 61_400),
    ],
    [TASK]: [
      "say I'll start by finding where the coupon is used.",
      "tool Grep couponRate | src/cart.js:1:import { couponRate } from './coupons.js';\nsrc/cart.js:19:  const discount = subtotal * couponRate(cart.coupon);\nsrc/coupons.js:2:export function couponRate(code) {",
      read(SHOP_API, 'src/cart.js'),
      read(SHOP_API, 'src/coupons.js'),
      'sleep 600',
      'say Only the cart uses it. A rate cannot express a fixed amount, so the new function will return cents.',
      create('src/discounts.js', DISCOUNTS),
      edit('src/cart.js', "{ couponRate } from './coupons.js'", "{ discountFor } from './discounts.js'"),
      edit('src/cart.js', 'totalsOf(cart) {', 'totalsOf(cart, now = new Date()) {'),
      edit('src/cart.js', 'subtotal * couponRate(cart.coupon)', 'discountFor(cart.coupon, subtotal, now)'),
      edit('test/cart.test.js', "test('WELCOME takes", NEW_TESTS),
      'shell rm -f src/coupons.js',
      `say ${FIRST_REPLY}`,
      ...spend(0.84, 43_800),
    ],
  }),
  async play(setting) {
    const { shop } = setting;
    const alias = 'discount-codes';
    const request = { cli: 'mock', alias, worktree: true, background: true };
    const { session_id } = await reach(setting, await shop.run({ ...request, task: TASK }), 'completed');
    const followUp = await shop.send({ session_id, alias, message: FOLLOW_UP, checks: [CHECK], wait: false });
    await reach(setting, followUp, 'completed');
  },
};
