/** Soroban's values, independent of any invocation. They are immutable. */

/** The bit width and signedness of each integer type. */
export const INTEGER_TYPES = {
  u32: { bits: 32, isSigned: false },
  i32: { bits: 32, isSigned: true },
  u64: { bits: 64, isSigned: false },
  i64: { bits: 64, isSigned: true },
  timepoint: { bits: 64, isSigned: false },
  duration: { bits: 64, isSigned: false },
  u128: { bits: 128, isSigned: false },
  i128: { bits: 128, isSigned: true },
  u256: { bits: 256, isSigned: false },
  i256: { bits: 256, isSigned: true },
} as const;
export type IntegerType = keyof typeof INTEGER_TYPES;

export type MapEntry = readonly [key: Value, value: Value];

/** The JavaScript representation of each type. */
export type Contents = Record<IntegerType, bigint> & {
  bool: boolean;
  void: null;
  /** The error type in the high 32 bits, and the error code in the low 32 bits. */
  error: bigint;
  /** Byte strings have one Latin-1 character for each byte. */
  bytes: string;
  string: string;
  symbol: string;
  vec: readonly Value[];
  /** The entries of a map, sorted by key. */
  map: readonly MapEntry[];
  /** The name of an actor. Addresses have no byte encoding, and are ordered by name. */
  address: string;
};
export type ValueType = keyof Contents;
export type Value = { [Type in ValueType]: { readonly type: Type; readonly content: Contents[Type] } }[ValueType];

/** The value types in the order of XDR's `SCValType`, which also defines the order of values of different types. */
const TYPE_ORDER = [
  ...["bool", "void", "error", ...Object.keys(INTEGER_TYPES)],
  ...["bytes", "string", "symbol", "vec", "map", "address"],
];

export function createValue<Type extends ValueType>(type: Type, content: Contents[Type]): Value {
  return { type, content } as Value;
}

export const VOID = createValue("void", null);

export function isIntegerType(type: unknown): type is IntegerType {
  return typeof type === "string" && Object.hasOwn(INTEGER_TYPES, type);
}

/** Returns `integer` reduced to the range of `type`, in two's complement. */
export function wrapInteger(type: IntegerType, integer: bigint): bigint {
  const { bits, isSigned } = INTEGER_TYPES[type];
  return isSigned ? BigInt.asIntN(bits, integer) : BigInt.asUintN(bits, integer);
}

/** Returns -1, 0 or 1, in the host's total order. */
export function compareValues(left: Value, right: Value): number {
  if (left.type !== right.type) return Math.sign(TYPE_ORDER.indexOf(left.type) - TYPE_ORDER.indexOf(right.type));
  if (left.type === "vec") return compareArrays(left.content, right.content as Contents["vec"]);
  if (left.type === "map") return compareArrays(left.content.flat(), (right.content as Contents["map"]).flat());
  if (left.content === right.content) return 0;
  return (left.content as string) < (right.content as string) ? -1 : 1;
}

function compareArrays(left: readonly Value[], right: readonly Value[]): number {
  for (let index = 0; index < Math.min(left.length, right.length); index++) {
    const order = compareValues(left[index], right[index]);
    if (order !== 0) return order;
  }
  return Math.sign(left.length - right.length);
}

/** Creates a map from `entries`, which may be in any order and must have distinct keys. */
export function createMap(entries: readonly MapEntry[]): Value {
  return createValue(
    "map",
    entries.toSorted(([left], [right]) => compareValues(left, right)),
  );
}

/** Returns `value` with `mapLeaf` applied to every value in it that is not a vec or a map, map keys included. */
export function mapLeaves(value: Value, mapLeaf: (leaf: Value) => Value): Value {
  const mapChild = (child: Value): Value => mapLeaves(child, mapLeaf);
  if (value.type === "vec") return createValue("vec", value.content.map(mapChild));
  if (value.type === "map") return createMap(value.content.map(([key, item]) => [mapChild(key), mapChild(item)]));
  return mapLeaf(value);
}
