/** The host's `int` module. */
import { HostError } from "./errors.ts";
import { decodeU32, type Frame, type HostFunctions, type Val, VOID_VAL } from "./frame.ts";
import { createValue, type IntegerType, wrapInteger } from "./values.ts";

/** Returns undefined if the operation has no result. The caller checks the range of a result. */
type Operation = (left: bigint, right: bigint, type: IntegerType) => bigint | undefined;

const OPERATIONS: Readonly<Record<string, Operation>> = {
  add: (left, right) => left + right,
  sub: (left, right) => left - right,
  mul: (left, right) => left * right,
  div: (left, right) => (right === 0n ? undefined : left / right),
  rem_euclid(left, right, type) {
    if (right === 0n || wrapInteger(type, left / right) !== left / right) return undefined;
    const remainder = left % right;
    return remainder < 0n ? remainder + (right < 0n ? -right : right) : remainder;
  },
  // A larger exponent gives the same result for a base of -1, 0 or 1, and overflows for any other base.
  pow: (base, exponent) => base ** (exponent > 257n ? 256n + (exponent % 2n) : exponent),
  shl: (left, count, type) => (count < 256n ? wrapInteger(type, left << count) : undefined),
  shr: (left, count) => (count < 256n ? left >> count : undefined),
};
const OPERATIONS_WITH_U32_OPERAND = ["pow", "shl", "shr"];

function joinWords(type: IntegerType, words: readonly bigint[]): bigint {
  let integer = 0n;
  for (const word of words) integer = (integer << 64n) | BigInt.asUintN(64, word);
  return wrapInteger(type, integer);
}

export function createIntegerFunctions(frame: Frame): HostFunctions {
  const functions: HostFunctions = {};
  /** `wordGetters` are the names of the functions that return each 64-bit word, most significant first. */
  function defineConversions(type: IntegerType, constructorName: string, ...wordGetters: string[]): void {
    functions[constructorName] = (...words) => frame.addObject(type, joinWords(type, words));
    for (const [index, name] of wordGetters.toReversed().entries()) {
      const shift = BigInt(64 * index);
      functions[name] = (val) => frame.getContent(val, type) >> shift;
    }
  }

  for (const type of ["u64", "i64"] as const) defineConversions(type, `obj_from_${type}`, `obj_to_${type}`);
  for (const type of ["timepoint", "duration"] as const)
    defineConversions(type, `${type}_obj_from_u64`, `${type}_obj_to_u64`);
  for (const type of ["u128", "i128"] as const)
    defineConversions(type, `obj_from_${type}_pieces`, `obj_to_${type}_hi64`, `obj_to_${type}_lo64`);
  for (const type of ["u256", "i256"] as const) {
    const wordGetters = ["hi_hi", "hi_lo", "lo_hi", "lo_lo"].map((word) => `obj_to_${type}_${word}`);
    defineConversions(type, `obj_from_${type}_pieces`, ...wordGetters);
    functions[`${type}_val_from_be_bytes`] = (bytes) => {
      const hex = Buffer.from(frame.getContent(bytes, "bytes"), "latin1").toString("hex");
      if (hex.length !== 64) throw new HostError(`a ${type} needs 32 bytes`);
      return frame.encodeValue(createValue(type, wrapInteger(type, BigInt(`0x${hex}`))));
    };
    functions[`${type}_val_to_be_bytes`] = (val) => {
      const hex = BigInt.asUintN(256, frame.getContent(val, type)).toString(16).padStart(64, "0");
      return frame.addObject("bytes", Buffer.from(hex, "hex").toString("latin1"));
    };
    for (const [name, operation] of Object.entries(OPERATIONS)) {
      const tryOperation = (left: Val, right: Val): Val => {
        const operand = OPERATIONS_WITH_U32_OPERAND.includes(name)
          ? BigInt(decodeU32(right))
          : frame.getContent(right, type);
        const result = operation(frame.getContent(left, type), operand, type);
        const isValid = result !== undefined && wrapInteger(type, result) === result;
        return isValid ? frame.encodeValue(createValue(type, result)) : VOID_VAL;
      };
      functions[`${type}_checked_${name}`] = tryOperation;
      functions[`${type}_${name}`] = (left, right) => {
        const result = tryOperation(left, right);
        if (result === VOID_VAL) throw new HostError(`arithmetic overflow in ${type}_${name}`);
        return result;
      };
    }
  }
  return functions;
}
