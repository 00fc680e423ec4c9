/** Generates values of every type, and neighboring values that an incorrect evaluator treats as equal to them. */
import { ABSENT, isI128, type ModelValue, toBoolean, toInteger } from "../../../oracles/estamora/values.ts";
import { I128_MAX, I128_MIN } from "../../../src/contracts/estamora/expressions.ts";
import { validateIdentifier } from "../../../src/contracts/estamora/vector-shape.ts";
import { getMagnitude } from "../../../src/core/numbers.ts";
import type { Random } from "../../../src/core/random.ts";
import { applyRandomSign } from "../amounts.ts";
import type { PredicateCaseBuilder } from "./case-builder.ts";

export const createText = (value: string): ModelValue => ({ type: "text", text: value });
export const createBool = (value: boolean): ModelValue => ({ type: "bool", bool: value });

/** Returns Text of the digits if `value` does not fit i128. */
export function createInteger(value: bigint): ModelValue {
  return isI128(value) ? { type: "integer", integer: value } : createText(String(value));
}

/** Returns Text if `name` is not a valid actor identifier. */
export function createAddress(name: string): ModelValue {
  return validateIdentifier(name) === undefined ? { type: "address", text: name } : createText(name);
}

/** Characters whose UTF-8 byte order differs from UTF-16 order, locale order or order after normalization. */
const CHARACTERS = [
  ..."aabBzZ019-_ .\0\u007f\u00e9\u00c9\u00df\u0301\u07ff\u0800\ud7ff\ue000\uff5e\uffff\u{10000}\u{1f600}\u{1f601}",
];
/** Pairs that are equal, or reversed, under some other collation. */
const CONFUSABLE_STRINGS = [
  ["\uffff", "\u{10000}"],
  ["\uff5e", "\u{1f600}"],
  ["\ue000", "\u{1f600}"],
  ["\u{1f600}", "\u{1f601}"],
  ["e\u0301", "\u00e9"],
  ["\u00e9", "f"],
  ["\u0100", "\u00ff"],
  ["fi", "\ufb01"],
  ["A", "a"],
  ["B", "a"],
  ["aa", "b"],
  ["x10", "x9"],
  ["a", "a "],
  ["a", "a\0"],
];
const PREFIXES = ["", "", "", "a", "1", "bob", "e", "\u{1f600}", "a-prefix-longer-than-any-machine-word-or-symbol"];
const WORDS = ["", "x", "1x", "null", "NaN", "Infinity", "-", "0.5", "10.5", "9.5", "caf\u00e9", "cafe\u0301", "Alice"];

const NON_CANONICAL_FORMATS: readonly ((sign: string, digits: string) => string)[] = [
  (sign, digits) => `${sign}0${digits}`,
  (sign, digits) => `+${sign}${digits}`,
  (sign, digits) => `${sign}${digits}.0`,
  (sign, digits) => `${sign}${digits}.`,
  (sign, digits) => `${sign}${digits}e0`,
  (sign, digits) => ` ${sign}${digits}`,
  (sign, digits) => `${sign}${digits} `,
  (sign, digits) => `${sign}${digits}\n`,
  (sign, digits) => `\n${sign}${digits}`,
  (sign, digits) => `${sign}${digits}n`,
  (sign, digits) => `${sign}${digits}_0`,
  (sign, digits) => `--${sign}${digits}`,
  (sign, digits) => `${sign}0x${BigInt(digits).toString(16)}`,
  (sign, digits) => sign + digits.replace(/.$/, (digit) => String.fromCharCode(0x660 + Number(digit))),
  (_, digits) => `\u2212${digits}`,
];

/** Generates Text that a lenient parser converts to `value`, but that the contract does not treat as an integer. */
export function generateNonCanonicalInteger(random: Random, value: bigint): ModelValue {
  if (value === 0n && random.nextBoolean(0.5)) return createText(random.pickItem(["-0", "-0", "", " ", "-"]));
  return createText(random.pickItem(NON_CANONICAL_FORMATS)(value < 0n ? "-" : "", String(getMagnitude(value))));
}

export function generateOutOfRangeInteger(random: Random): ModelValue {
  return createInteger(
    random.pickItem([
      I128_MAX + 1n,
      I128_MIN - 1n,
      applyRandomSign(random, random.pickItem([2n ** 128n, 10n ** 39n - 1n, 10n ** 39n])),
    ]),
  );
}

/** Generates two Text values that differ only near the end, or of which one is a prefix of the other. */
export function generateTextPair(random: Random): [ModelValue, ModelValue] {
  const prefix = random.pickItem(PREFIXES);
  if (random.nextBoolean(0.6)) {
    const [first, second] = random.pickItem(CONFUSABLE_STRINGS);
    return [createText(prefix + first), createText(prefix + second)];
  }
  const suffix = random.nextBoolean(0.15)
    ? ""
    : random.pickItem(CHARACTERS) + (random.nextBoolean(0.3) ? random.pickItem(CHARACTERS) : "");
  return [createText(prefix + random.pickItem(CHARACTERS)), createText(prefix + suffix)];
}

export function generateValue(builder: PredicateCaseBuilder): ModelValue {
  const { random } = builder;
  return random.pickItem<() => ModelValue>([
    () => createInteger(builder.generateAmount()),
    () => createText(String(builder.generateAmount())),
    () => createText(random.pickItem(WORDS)),
    () => generateTextPair(random)[0],
    () =>
      random.nextBoolean(0.5)
        ? generateNonCanonicalInteger(random, builder.generateAmount())
        : generateOutOfRangeInteger(random),
    () => createAddress(random.nextBoolean(0.6) ? builder.pickActor() : random.pickItem(["10", "11", "false", "true"])),
    () => createBool(random.nextBoolean(0.5)),
    () => createText(random.pickItem(["true", "false"])),
    () => ABSENT,
    () => generateComposite(random),
  ])();
}

function generateComposite(random: Random): ModelValue {
  const isEmpty = random.nextBoolean(0.4);
  return random.nextBoolean(0.5)
    ? { type: "record", fields: isEmpty ? {} : { amount: { integer: "1" } } }
    : { type: "sequence", items: isEmpty ? [] : [{ integer: "1" }] };
}

/** Returns `modelValue` itself, or a value that differs minimally in magnitude, format or type. */
export function generateNeighbor(builder: PredicateCaseBuilder, modelValue: ModelValue): ModelValue {
  const { random } = builder;
  if (random.nextBoolean(0.35)) return modelValue;
  if (random.nextBoolean(0.1)) return generateValue(builder);
  const integerValue = toInteger(modelValue);
  if (integerValue !== undefined) return generateIntegerNeighbor(builder, integerValue);
  const booleanValue = toBoolean(modelValue);
  if (booleanValue !== undefined) return generateBooleanNeighbor(random, booleanValue);
  if ("text" in modelValue) return generateTextNeighbor(random, modelValue.text);
  return random.pickItem([
    ABSENT,
    createText(""),
    createText("null"),
    createInteger(0n),
    createInteger(1n),
    createBool(false),
    generateComposite(random),
  ]);
}

function generateIntegerNeighbor(builder: PredicateCaseBuilder, value: bigint): ModelValue {
  const { random } = builder;
  if (random.nextBoolean(0.6)) return createInteger(value + applyRandomSign(random, 1n));
  return random.pickItem<() => ModelValue>([
    () => createInteger(-value),
    () => createInteger(value + applyRandomSign(random, random.pickItem([2n ** 32n, 2n ** 64n, 2n ** 128n]))),
    () => createInteger(value / 2n),
    () => createInteger(builder.generateAmount()),
    () => generateNonCanonicalInteger(random, value),
    () => createAddress(String(value)),
    () => random.pickItem([createBool(value !== 0n), ABSENT, createText("x")]),
  ])();
}

function generateBooleanNeighbor(random: Random, booleanValue: boolean): ModelValue {
  const canonical = String(booleanValue);
  if (random.nextBoolean(0.5))
    return random.pickItem([
      createBool(booleanValue),
      createBool(!booleanValue),
      createText(canonical),
      createText(String(!booleanValue)),
    ]);
  const capitalized = canonical[0].toUpperCase() + canonical.slice(1);
  const variants = [
    canonical.toUpperCase(),
    capitalized,
    `${canonical} `,
    booleanValue ? "1" : "0",
    booleanValue ? "yes" : "",
  ];
  return random.pickItem([
    ...variants.map(createText),
    createInteger(BigInt(booleanValue)),
    createAddress(canonical),
    ABSENT,
  ]);
}

function generateTextNeighbor(random: Random, value: string): ModelValue {
  return random.pickItem<() => ModelValue>([
    () => createText(value),
    () => createAddress(value),
    () => createText(value + random.pickItem(CHARACTERS)),
    () => createText([...value].slice(0, -1).join("")),
    () => createText(value.toUpperCase()),
    () => createText(value.normalize(random.pickItem(["NFC", "NFD"]))),
    () =>
      /^-?\d+/.test(value) ? createInteger(BigInt(value.replace(/(?<=\d)\D.*/s, ""))) : createBool(value === "true"),
  ])();
}
