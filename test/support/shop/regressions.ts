/** Regressions of the shop, as edits of its source. They were written independently of the request generator. */
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import type { RequestListener } from "node:http";

export const SHOP_DOCUMENT = `${import.meta.dirname}/openapi.yaml`;

export type SourceEdit = readonly [search: string, replacement: string];

export const REGRESSIONS: Readonly<Record<string, SourceEdit>> = {
  "search is case-sensitive": ["name.toLowerCase().includes(q.toLowerCase())", "name.includes(q)"],
  "search text is a regular expression": [".includes(q.toLowerCase())", ".match(q.toLowerCase())"],
  "max_price is exclusive": ["product.price <= max_price", "product.price < max_price"],
  "max_price=0 is ignored": ["max_price === undefined ||", "!max_price ||"],
  "prices sort as strings": ["a.price - b.price", "String(a.price).localeCompare(b.price)"],
  "an extra page when the last is full": [
    "Math.ceil(matches.length / per_page)",
    "Math.floor(matches.length / per_page) + 1",
  ],
  "lengths count UTF-16 units": ["[...value].length", "value.length"],
  "a duplicate sku overwrites": ['if (products.has(fields.sku)) throwStatus(409, "sku exists");', ""],
  "duplicate tags are stored": ["[...new Set(fields.tags)]", "fields.tags ?? []"],
  "PATCH ignores null": ["product[name] = value;", "product[name] = value ?? product[name];"],
  "email keeps its case": ["customer.email.toLowerCase()", "customer.email.trim()"],
  "February 30 is accepted": ["new Date(value).toJSON()?.startsWith(value)", "!Number.isNaN(Date.parse(value))"],
  "tax is truncated": ["Math.round((subtotal", "Math.floor((subtotal"],
  "gold customers pay shipping": ['customer.tier === "gold" || ', ""],
  "repeated order lines are not summed": ["(quantities.get(sku) ?? 0) + quantity", "quantity"],
  "the last unit cannot be ordered": ["quantity > products.get(sku).stock", "quantity >= products.get(sku).stock"],
  "the idempotency key is ignored": ["ordersByKey.set(scopedKey, order);", ""],
  "a shipped order can be cancelled": ['"cancelled", "pending", "paid"', '"cancelled", "pending", "paid", "shipped"'],
  "cancelling does not restock": [".stock += quantity", ".stock += 0"],
  "a product in a paid order can be deleted": [' || order.status === "paid"', ""],
};

/** Returns a new instance of the shop, in which `edit` is applied if it is provided. */
export async function createShop(edit?: SourceEdit): Promise<RequestListener> {
  const source = readFileSync(`${import.meta.dirname}/service.mjs`, "utf8");
  if (edit && source.split(edit[0]).length !== 2) throw new Error(`service.mjs must contain "${edit[0]}" once`);
  const edited = edit ? source.replace(edit[0], () => edit[1]) : source;
  return (await import(`data:text/javascript,${encodeURIComponent(edited)}#${randomUUID()}`)).handleHttpRequest;
}
