/** The files of `shop-api`, a small shop's back end. */
export const SHOP_API = {
  'package.json': `{
  "name": "shop-api",
  "private": true,
  "type": "module",
  "scripts": { "test": "node --test" }
}
`,
  'README.md': `# shop-api

The cart, checkout and orders of the shop. All amounts are in cents.

## Checkout

Call checkout(cart) to turn a cart into an order. Shipping is free from 50.00.

The coupon WELCOME takes 10% off.

## Tests

Run npm test.
`,
  'src/cart.js': `import { couponRate } from './coupons.js';

const SHIPPING = 495;
const FREE_SHIPPING_FROM = 5000;

export function addItem(cart, item) {
  const known = cart.items.find(({ sku }) => sku === item.sku);
  if (known) known.quantity += item.quantity;
  else cart.items.push({ ...item });
  return cart;
}

export function subtotalOf(cart) {
  return cart.items.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
}

export function totalsOf(cart) {
  const subtotal = subtotalOf(cart);
  const discount = subtotal * couponRate(cart.coupon);
  const shipping = subtotal >= FREE_SHIPPING_FROM ? 0 : SHIPPING;
  return { subtotal, discount, shipping, total: subtotal - discount + shipping };
}

export function isEmpty(cart) {
  return cart.items.length === 0;
}
`,
  'src/coupons.js': `// The only coupon so far.
export function couponRate(code) {
  return code === 'WELCOME' ? 0.1 : 0;
}
`,
  'src/checkout.js': `import { isEmpty, totalsOf } from './cart.js';

let lastNumber = 1000;

export function checkout(cart, now = new Date()) {
  if (isEmpty(cart)) throw new Error('The cart is empty');
  const { total } = totalsOf(cart);
  return {
    number: ++lastNumber,
    customer: cart.customer,
    items: cart.items,
    total,
    placedAt: now.toISOString(),
  };
}
`,
  'src/routes.js': `import { checkout } from './checkout.js';

const orders = [];

export const routes = {
  'GET /orders': () => orders,
  'POST /orders': ({ body }) => {
    const order = checkout(body);
    orders.push(order);
    return order;
  },
};
`,
  'scripts/migrate.js': `import { readdirSync } from 'node:fs';

for (const name of readdirSync('migrations').sort()) console.log('Applied', name);
`,
  'migrations/007-orders-by-customer.sql': 'CREATE INDEX orders_by_customer ON orders (customer, placed_at DESC);\n',
  'test/cart.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { totalsOf } from '../src/cart.js';

const cartOf = (price, coupon) => ({ items: [{ sku: 'mug', price, quantity: 1 }], coupon });

test('shipping is free from 50.00', () => {
  assert.equal(totalsOf(cartOf(4999)).shipping, 495);
  assert.equal(totalsOf(cartOf(5000)).shipping, 0);
});

test('WELCOME takes a tenth off', () => {
  assert.equal(totalsOf(cartOf(2000, 'WELCOME')).discount, 200);
});
`,
};
