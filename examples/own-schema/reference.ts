export interface Order {
  items: { priceCents: number; quantity: number }[];
  discountPercent: number;
}

/** Returns the discounted total in cents. Half a cent rounds up. */
export default function computeTotal({ items, discountPercent }: Order): number {
  let subtotal = 0n;
  for (const { priceCents, quantity } of items) subtotal += BigInt(priceCents) * BigInt(quantity);
  return Number((subtotal * BigInt(100 - discountPercent) + 50n) / 100n);
}
