/** An in-memory implementation of openapi.yaml. Each instance of this module has separate state. */
import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";

const TAX_PERCENTS = { US: 0, DE: 19, FR: 20, GB: 20, JP: 10 };
const SORT_ORDERS = { created: () => 0, price: (a, b) => a.price - b.price, "-price": (a, b) => b.price - a.price };
const TRANSITIONS = { pay: ["paid", "pending"], ship: ["shipped", "paid"], cancel: ["cancelled", "pending", "paid"] };
const [products, customers, orders, ordersByKey] = [new Map(), new Map(), new Map(), new Map()];

const isString = (min, max) => (value) => typeof value === "string" && isInteger(min, max)([...value].length);
const isInteger = (min, max) => (value) => Number.isInteger(value) && value >= min && value <= max;
const isArray = (min, max, isItem) => (value) =>
  Array.isArray(value) && isInteger(min, max)(value.length) && value.every(isItem);
const isOneOf = (values) => (value) => values.includes(value);
const isMatch = (pattern) => (value) => typeof value === "string" && pattern.test(value);
const isDate = (value) => isMatch(/^\d{4}-\d\d-\d\d$/)(value) && new Date(value).toJSON()?.startsWith(value);
const PRODUCT_RULES = {
  name: isString(1, 60),
  description: (value) => value === null || isString(0, 500)(value),
  price: isInteger(0, 1_000_000),
  category: isOneOf(["books", "food", "toys", "electronics"]),
  stock: isInteger(0, 10_000),
  tags: isArray(0, 8, isString(1, 20)),
};

function throwStatus(status, message) {
  throw Object.assign(new Error(message), { status });
}

function readFields(source, rules, requiredNames = []) {
  if (source === null || typeof source !== "object" || Array.isArray(source)) throwStatus(400, "expected an object");
  const names = Object.keys(rules).filter((name) => source[name] !== undefined || requiredNames.includes(name));
  for (const name of names) if (!rules[name](source[name])) throwStatus(400, `invalid ${name}`);
  return Object.fromEntries(names.map((name) => [name, source[name]]));
}

const getRecord = (records, key) => records.get(key) ?? throwStatus(404, "not found");

function listProducts({ query }) {
  for (const name of ["max_price", "page", "per_page"])
    if (/^\d+$/.test(query[name])) query[name] = Number(query[name]);
  const {
    q = "",
    category,
    max_price,
    sort = "created",
    page = 1,
    per_page = 20,
  } = readFields(query, {
    q: isString(0, 60),
    category: PRODUCT_RULES.category,
    max_price: isInteger(0, Infinity),
    sort: isOneOf(Object.keys(SORT_ORDERS)),
    page: isInteger(1, Infinity),
    per_page: isInteger(1, 100),
  });
  const matches = [...products.values()]
    .filter((product) => product.name.toLowerCase().includes(q.toLowerCase()))
    .filter((product) => category === undefined || product.category === category)
    .filter((product) => max_price === undefined || product.price <= max_price)
    .sort(SORT_ORDERS[sort]);
  const data = matches.slice((page - 1) * per_page, page * per_page);
  return [200, { data, total: matches.length, pages: Math.ceil(matches.length / per_page) }];
}

function createProduct({ body }) {
  const rules = { sku: isMatch(/^[A-Z]{2,4}-[0-9]{3,6}$/), ...PRODUCT_RULES };
  const fields = readFields(body, rules, ["sku", "name", "price", "category"]);
  if (products.has(fields.sku)) throwStatus(409, "sku exists");
  const tags = [...new Set(fields.tags)];
  products.set(fields.sku, { description: null, stock: 100, ...fields, tags, created_at: new Date() });
  return [201, products.get(fields.sku)];
}

function updateProduct({ key, body }) {
  const product = getRecord(products, key);
  for (const [name, value] of Object.entries(readFields(body, PRODUCT_RULES))) product[name] = value;
  return [200, product];
}

function deleteProduct({ key }) {
  getRecord(products, key);
  const isOpen = (order) => order.status === "pending" || order.status === "paid";
  if (orders.values().some((order) => isOpen(order) && order.items.some((item) => item.sku === key)))
    throwStatus(409, "product is in an open order");
  products.delete(key);
  return [204];
}

function createCustomer({ body }) {
  const rules = {
    email: isMatch(/^[^@\s]+@[^@\s]+$/),
    country: isOneOf(Object.keys(TAX_PERCENTS)),
    tier: isOneOf(["standard", "gold"]),
  };
  const customer = { id: randomUUID(), tier: "standard", ...readFields(body, rules, ["email", "country"]) };
  customer.email = customer.email.toLowerCase();
  customers.set(customer.id, customer);
  return [201, customer];
}

function createOrder({ body, headers }) {
  const idempotencyKey = readFields(headers, { "idempotency-key": isString(0, 64) })["idempotency-key"];
  const isItem = (item) => typeof item?.sku === "string" && isInteger(1, 50)(item.quantity);
  const rules = { customer_id: isString(36, 36), deliver_on: isDate, items: isArray(1, 10, isItem) };
  const fields = readFields(body, rules, ["customer_id", "items"]);
  const customer = getRecord(customers, fields.customer_id);
  const scopedKey = `${customer.id} ${idempotencyKey}`;
  if (idempotencyKey && ordersByKey.has(scopedKey)) return [201, ordersByKey.get(scopedKey)];
  const quantities = new Map();
  for (const { sku, quantity } of fields.items) quantities.set(sku, (quantities.get(sku) ?? 0) + quantity);
  const items = [...quantities].map(([sku, quantity]) => ({ sku, quantity, price: getRecord(products, sku).price }));
  if (items.some(({ sku, quantity }) => quantity > products.get(sku).stock)) throwStatus(409, "out of stock");
  for (const { sku, quantity } of items) products.get(sku).stock -= quantity;
  const subtotal = items.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
  const tax = Math.round((subtotal * TAX_PERCENTS[customer.country]) / 100);
  const shipping = customer.tier === "gold" || subtotal >= 5000 ? 0 : 499;
  const total = subtotal + tax + shipping;
  const order = { id: randomUUID(), ...fields, items, status: "pending", tax, shipping, total, created_at: new Date() };
  orders.set(order.id, order);
  ordersByKey.set(scopedKey, order);
  return [201, order];
}

function changeOrderStatus({ key, action }) {
  const order = getRecord(orders, key);
  const [nextStatus, ...allowedStatuses] = TRANSITIONS[action];
  if (!allowedStatuses.includes(order.status)) throwStatus(409, `order is ${order.status}`);
  order.status = nextStatus;
  if (action === "cancel") for (const { sku, quantity } of order.items) getRecord(products, sku).stock += quantity;
  return [200, order];
}

const ROUTES = [
  [/^GET \/products$/, listProducts],
  [/^POST \/products$/, createProduct],
  [/^GET \/products\/([^/]+)$/, ({ key }) => [200, getRecord(products, key)]],
  [/^PATCH \/products\/([^/]+)$/, updateProduct],
  [/^DELETE \/products\/([^/]+)$/, deleteProduct],
  [/^POST \/customers$/, createCustomer],
  [/^POST \/orders$/, createOrder],
  [/^GET \/orders\/([^/]+)$/, ({ key }) => [200, getRecord(orders, key)]],
  [/^POST \/orders\/([^/]+)\/(pay|ship|cancel)$/, changeOrderStatus],
];

function routeRequest({ method, url, headers }, bodyText) {
  const { pathname, searchParams } = new URL(url, "http://localhost");
  const route = `${method} ${pathname}`;
  const [pattern, handleRequest] = ROUTES.find(([pattern]) => pattern.test(route)) ?? throwStatus(404, "no route");
  const [, key, action] = pattern.exec(route);
  const body = bodyText ? JSON.parse(bodyText) : undefined;
  return handleRequest({ key, action, headers, body, query: Object.fromEntries(searchParams) });
}

export async function handleHttpRequest(request, response) {
  const [status, body] = await text(request)
    .then((bodyText) => routeRequest(request, bodyText))
    .catch((error) => [error.status ?? (error instanceof SyntaxError ? 400 : 500), { error: error.message }]);
  response.writeHead(status, body ? { "content-type": "application/json" } : {}).end(JSON.stringify(body));
}
