/** A memoization cache that is cleared when it reaches `capacity`. Each value must depend only on its key. */
export class BoundedCache<Value> {
  private readonly values = new Map<string, Value>();
  private readonly capacity: number;

  constructor(capacity = Infinity) {
    this.capacity = capacity;
  }

  getOrCompute(key: string, computeValue: () => Value): Value {
    let value = this.values.get(key);
    if (value === undefined) {
      value = computeValue();
      if (this.values.size >= this.capacity) this.values.clear();
      this.values.set(key, value);
    }
    return value;
  }
}
