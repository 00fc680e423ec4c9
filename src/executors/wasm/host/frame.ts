/**
 * The state of one invocation: its object table, and access to the contract's memory. A contract sees a value as a
 * 64-bit `Val`, whose low byte is a tag. The other 56 bits hold a small value, or a handle in the object table.
 */
import { HostError } from "./errors.ts";
import {
  type Contents,
  createValue,
  INTEGER_TYPES,
  type IntegerType,
  type Value,
  type ValueType,
  VOID,
} from "./values.ts";

/** A `Val` as WebAssembly passes it: a signed 64-bit integer. */
export type Val = bigint;

/** The host functions by name. WebAssembly truncates each result to 64 bits. */
export type HostFunctions = Record<string, (...args: Val[]) => Val>;

export const VOID_VAL: Val = 2n;

const TAGS = { false: 0, true: 1, void: 2, error: 3, u32: 4, i32: 5, firstSmall: 6, symbol: 14, firstObject: 64 };
/** The types of the consecutive tags from `TAGS.firstSmall`. Each has an object form for values beyond 56 bits. */
const SMALL_TYPES = ["u64", "i64", "timepoint", "duration", "u128", "i128", "u256", "i256"] as const;
/** The types of the consecutive tags from `TAGS.firstObject`. */
const OBJECT_TYPES = [...SMALL_TYPES, "bytes", "string", "symbol", "vec", "map", "address"] as const;
const OBJECT_TAGS = new Map<ValueType, number>(OBJECT_TYPES.map((type, index) => [type, TAGS.firstObject + index]));

/** A small symbol has 6 bits for each character. The code of a character is its index here plus 1. */
const SYMBOL_CHARACTERS = "_0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const MAX_SMALL_SYMBOL_LENGTH = 9;
/**
 * The maximum number of host objects. It exceeds what Soroban's CPU budget allows, and limits the memory of an
 * allocating loop.
 */
const MAX_OBJECT_COUNT = 2 ** 18;

const scratchVal = new BigInt64Array(1);
const scratchWords = new Uint32Array(scratchVal.buffer);
const smallSymbols = new Map<Val, Value>();

function createVal(highWord: number, lowWord: number): Val {
  scratchWords[0] = lowWord;
  scratchWords[1] = highWord;
  return scratchVal[0];
}

export function encodeU32(integer: number): Val {
  return createVal(integer, TAGS.u32);
}

export function decodeU32(val: Val): number {
  scratchVal[0] = val;
  if (scratchWords[0] !== TAGS.u32) throw new HostError("expected a value of type u32");
  return scratchWords[1];
}

export function encodeBoolean(condition: boolean): Val {
  return condition ? 1n : 0n;
}

function encodeSmallSymbol(symbol: string): Val {
  let body = 0n;
  for (const character of symbol) body = (body << 6n) | BigInt(SYMBOL_CHARACTERS.indexOf(character) + 1);
  return (body << 8n) | BigInt(TAGS.symbol);
}

function decodeSmallSymbol(val: Val): Value {
  let symbol = "";
  for (let body = BigInt.asUintN(56, val >> 8n); body !== 0n; body >>= 6n)
    symbol = SYMBOL_CHARACTERS.charAt(Number(body & 63n) - 1) + symbol;
  return createValue("symbol", symbol);
}

function encodeSmallInteger(type: IntegerType, integer: bigint): Val | undefined {
  const isSmall = integer === (INTEGER_TYPES[type].isSigned ? BigInt.asIntN(56, integer) : BigInt.asUintN(56, integer));
  return isSmall ? (integer << 8n) | BigInt(TAGS.firstSmall + SMALL_TYPES.indexOf(type as "u64")) : undefined;
}

export class Frame {
  private objects: Value[] = [];
  private memory = Buffer.alloc(0);
  private readonly getMemory: () => ArrayBuffer;

  constructor(getMemory: () => ArrayBuffer) {
    this.getMemory = getMemory;
  }

  /** Starts an invocation. `isNewMemory` must be true if the contract was instantiated again. */
  resetFrame(isNewMemory: boolean): void {
    this.objects = [];
    if (isNewMemory) this.memory = Buffer.alloc(0);
  }

  /** Adds a value to the object table and returns its handle, even if the value has a small form. */
  addObject<Type extends ValueType>(type: Type, content: Contents[Type]): Val {
    return this.addHandle(createValue(type, content));
  }

  getContent<Type extends ValueType>(val: Val, type: Type): Contents[Type] {
    const value = this.decodeValue(val);
    if (value.type !== type) throw new HostError(`expected a value of type ${type}, not ${value.type}`);
    return value.content as Contents[Type];
  }

  encodeValue(value: Value): Val {
    switch (value.type) {
      case "address":
      case "vec":
      case "map":
      case "string":
      case "bytes":
        return this.addHandle(value);
      case "void":
        return VOID_VAL;
      case "bool":
        return encodeBoolean(value.content);
      case "u32":
      case "i32":
        return createVal(Number(value.content), TAGS[value.type]);
      case "error":
        return createVal(Number(value.content & 0xffffffffn), (Number(value.content >> 32n) << 8) | TAGS.error);
      case "symbol":
        return value.content.length > MAX_SMALL_SYMBOL_LENGTH
          ? this.addHandle(value)
          : encodeSmallSymbol(value.content);
      default:
        return encodeSmallInteger(value.type, value.content) ?? this.addHandle(value);
    }
  }

  decodeValue(val: Val): Value {
    scratchVal[0] = val;
    const highWord = scratchWords[1];
    const tag = scratchWords[0] & 0xff;
    if (tag >= TAGS.firstObject) {
      const object = this.objects[highWord / 2];
      if (object?.type !== OBJECT_TYPES[tag - TAGS.firstObject] || !object)
        throw new HostError("invalid object handle");
      return object;
    }
    switch (tag) {
      case TAGS.false:
      case TAGS.true:
        return createValue("bool", tag === TAGS.true);
      case TAGS.void:
        return VOID;
      case TAGS.error:
        return createValue("error", (BigInt(scratchWords[0] >>> 8) << 32n) | BigInt(highWord));
      case TAGS.u32:
        return createValue("u32", BigInt(highWord));
      case TAGS.i32:
        return createValue("i32", BigInt(highWord | 0));
      case TAGS.symbol:
        if (smallSymbols.size >= MAX_OBJECT_COUNT) smallSymbols.clear();
        return smallSymbols.getOrInsertComputed(val, decodeSmallSymbol);
    }
    const type = SMALL_TYPES[tag - TAGS.firstSmall];
    if (type === undefined) throw new HostError(`invalid value tag ${tag}`);
    return createValue(type, INTEGER_TYPES[type].isSigned ? val >> 8n : BigInt.asUintN(56, val >> 8n));
  }

  readBytes(offset: number, length: number): string {
    return this.accessMemory(offset, length).toString("latin1", offset, offset + length);
  }

  writeBytes(offset: number, bytes: string): void {
    this.accessMemory(offset, bytes.length).write(bytes, offset, "latin1");
  }

  /** Reads an array of `count` slices, each a 32-bit offset and a 32-bit length. */
  readSlices(offset: number, count: number): string[] {
    const memory = this.accessMemory(offset, 8 * count);
    const slices: string[] = [];
    for (let position = offset; slices.length < count; position += 8)
      slices.push(this.readBytes(memory.readUInt32LE(position), memory.readUInt32LE(position + 4)));
    return slices;
  }

  readValues(offset: number, count: number): Value[] {
    const memory = this.accessMemory(offset, 8 * count);
    const values: Value[] = [];
    for (let position = offset; values.length < count; position += 8)
      values.push(this.decodeValue(createVal(memory.readUInt32LE(position + 4), memory.readUInt32LE(position))));
    return values;
  }

  writeValues(offset: number, values: readonly Value[]): void {
    const memory = this.accessMemory(offset, 8 * values.length);
    for (const [index, value] of values.entries()) {
      scratchVal[0] = this.encodeValue(value);
      memory.writeUInt32LE(scratchWords[0], offset + 8 * index);
      memory.writeUInt32LE(scratchWords[1], offset + 8 * index + 4);
    }
  }

  /**
   * Adds `value` to the object table and returns its handle. The low bit of a handle that is visible to a contract is
   * 0.
   */
  private addHandle(value: Value): Val {
    if (this.objects.length >= MAX_OBJECT_COUNT) throw new HostError("the invocation exceeds its budget");
    return createVal(2 * (this.objects.push(value) - 1), OBJECT_TAGS.get(value.type) as number);
  }

  /**
   * Returns the memory buffer after a bounds check. Growing the memory detaches the previous buffer, whose length is
   * then 0.
   */
  private accessMemory(offset: number, length: number): Buffer {
    if (offset + length > this.memory.length) this.memory = Buffer.from(this.getMemory());
    if (offset + length > this.memory.length) throw new HostError("out-of-bounds access to linear memory");
    return this.memory;
  }
}
