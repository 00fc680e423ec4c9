/** Converts a vector's inputs to the arguments of its call. */
import { formatType, type Method } from "../../contracts/estamora/profile.ts";
import type { Vector } from "../../contracts/estamora/vector.ts";
import type { Environment, World } from "../predicates/environment.ts";
import { toBoolean, toInteger, toStringValue, type Value } from "../predicates/values.ts";
import { evaluateExpression } from "./expression-value.ts";

/** The bit width of each integer type. Types whose names start with `i` are signed. */
const INTEGER_BITS = new Map([
  ...[32, 64, 128, 256].flatMap((bits) => [[`u${bits}`, bits] as const, [`i${bits}`, bits] as const]),
  ["timepoint", 64],
  ["duration", 64],
]);

const EMPTY_WORLD: World = { read: () => undefined, members: () => undefined };

/** Returns the environment that is available before the token is called. All reads in it fail. */
export function createInitialEnvironment({ inputs, fixtures }: Vector): Environment {
  return {
    before: EMPTY_WORLD,
    after: EMPTY_WORLD,
    inputs,
    ledgerSequence: fixtures.ledger.sequence,
    allowances: fixtures.allowances,
  };
}

function coerceInteger(value: Value, type: string): bigint | undefined {
  const bits = INTEGER_BITS.get(type);
  const integer = toInteger(value);
  if (bits === undefined || integer === undefined) return undefined;
  const wrapped = type.startsWith("i") ? BigInt.asIntN(bits, integer) : BigInt.asUintN(bits, integer);
  return wrapped === integer ? integer : undefined;
}

export function isIntegerType(type: string): boolean {
  return INTEGER_BITS.has(type);
}

export function isAddressType(type: string): boolean {
  return type === "address" || type === "muxed_address";
}

/**
 * Returns `value` coerced to `type`, or undefined if that is impossible. Byte and collection types always give
 * undefined.
 */
export function coerceValue(value: Value, type: string): Value | undefined {
  if (isAddressType(type)) {
    const address = toStringValue(value);
    return address === undefined ? undefined : { address };
  }
  switch (type) {
    case "string":
    case "symbol":
      return typeof value === "string" ? value : undefined;
    case "bool":
      return toBoolean(value);
    default:
      return coerceInteger(value, type);
  }
}

/**
 * Returns the arguments by name, in declaration order. An input that cannot be coerced to its argument type maps to
 * undefined.
 */
export function evaluateArguments(method: Method, initialEnvironment: Environment): Map<string, Value | undefined> {
  return new Map(
    method.args.map(({ name, type }) => {
      const evaluated = evaluateExpression(initialEnvironment.inputs[name], initialEnvironment);
      return [name, evaluated.fault ? undefined : coerceValue(evaluated.value, formatType(type))];
    }),
  );
}
