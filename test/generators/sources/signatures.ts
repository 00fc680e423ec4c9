/** One export for each kind of parameter type. The tests read the types, and never call the functions. */

export interface Item {
  readonly id: string;
  /** The count. @asType integer @minimum 1 @maximum 9 */
  quantity: number;
  tags?: readonly string[];
}
/**
 * @asType integer
 * @minimum 18
 * @maximum 120
 */
type Age = number;
type Tree = { value: number; children: Tree[] };
type Nested = number | Nested[];
type Shape = { kind: "circle"; radius: number } | { kind: "square"; side: number };
type Box<Value> = { value: Value };

export class Money {
  readonly cents: number;

  constructor(cents: number) {
    this.cents = cents;
  }

  addMoney(other: Money) {
    return new Money(this.cents + other.cents);
  }
}

export function takePrimitives(_text: string, _flag: boolean, _big: bigint, _nothing: null | undefined) {}
export function takeOptional(_first: number, _second?: string, _third = true) {}
export function takeRest(_first: string, ..._others: number[]) {}
export function takeLiterals(_mode: "a" | "b" | 3 | false, _id: `user-${number}`, _big: 1n) {}
export function takeInterface(_item: Item, _shape: Shape) {}
export function takeTuples(_pair: [number, string], _optional: [boolean, number?], _rest: [string, ...number[]]) {}
export function takeRecords(_counts: Record<string, number>, _byIndex: Record<number, boolean>) {}
export function takeRecursive(_tree: Tree, _nested: Nested) {}
export function takeMapped(_patch: Partial<Item>, _rest: Omit<Item, "id">, _flags: Record<"a" | "b", boolean>) {}
export function takeInstantiated(_box: Box<Box<Date>>, _both: Box<string> & { extra: number }) {}
export function takeCollections(_map: Map<string, Item>, _set: ReadonlySet<number>, _items: Iterable<string>) {}
export function takeBinary(_bytes: Uint8Array, _floats: Float64Array, _big: BigInt64Array, _buffer: ArrayBuffer) {}
export function takeBuiltIns(_pattern: RegExp, _url: URL, _error: Error, _promise: Promise<number>) {}
export function takeGeneric<Value extends { id: number }>(_values: Value[]) {}
export function takeKey<Value, Key extends keyof Value>(_value: Value, _key: Key) {}
export function takeUnknown(_value: unknown, _object: object) {}
export function takeInstance(_money: Money) {}
export function takeCallbacks(_predicate: () => boolean, _onDone: (count: number) => void) {}
export function takeOverloads(text: string): void;
export function takeOverloads(count: number, unit: "s" | "ms"): void;
export function takeOverloads(_first: unknown, _second?: unknown) {}

/**
 * @param _level - The level. @minimum -3 @maximum 3
 * @param _code
 * @pattern ^[A-Z]{3}$
 */
export const takeConstraints = (
  _level: number,
  _code: string,
  /** @maxItems 2 */ _ages: Age[],
  _item: Partial<Item>,
) => {};

export function takeUnbounded(_amount: number, _retryCount: number, _text: string) {}
export function takeUnsupportedType(_count: number, _options: { cache: WeakMap<object, string> }) {}
export function takeOptionalUnsupported(_options: { size: number; signal?: AbortSignal }) {}
