import type { Order } from "./reference.js";

/** Computes the same total as the reference, without bigints. It has one bug: see README.md. */
export default function computeTotal({ items, discountPercent }: Order): number {
  const subtotal = items.reduce((sum, item) => sum + item.priceCents * item.quantity, 0);
  return Math.round(subtotal * (1 - discountPercent / 100));
}
