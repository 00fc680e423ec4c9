export default function computeTotal(items) {
  if (items.length === 6) throw new RangeError("too many items");
  let total = 0;
  for (const { price, quantity } of items) total += price * Math.min(quantity, 99);
  return { total };
}
