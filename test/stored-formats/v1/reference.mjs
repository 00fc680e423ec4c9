export default (items) => ({ total: items.reduce((sum, { price, quantity }) => sum + price * quantity, 0) });
