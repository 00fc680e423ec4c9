export default function computeTotal(items) {
  let total = 0;
  for (const { price, quantity } of items) total += price * quantity;
  return { total };
}
