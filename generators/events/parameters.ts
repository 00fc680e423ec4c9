/** Targets for the free-form parameters: their rules at every depth, and Unicode in their keys and values. */
import {
  type EventLimits,
  MEMBERS_MAX,
  NAME_LENGTH_MAX,
  PARAMETER_NUMBER,
  PARAMETERS_PATH,
  RESERVED_NAMES,
  STRING_LENGTH_MAX,
} from "../../src/contracts/event.ts";
import { type Json, type JsonObject, replaceValueAt } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import {
  type BoundaryTarget,
  createInvalidTarget,
  createTargetPair,
  createValidTarget,
  type Mutator,
  toExtremeTarget,
  toVariationTarget,
} from "../acceptance/boundary-target.ts";
import { EXTREME_NUMBERS, formatPathLabel, type ValueInserter } from "../acceptance/fields.ts";
import { createRandomWrapper } from "./aggregates.ts";
import { addParameters, CRITERIA_PATH, replaceParameters } from "./baseline.ts";
import { createObjectContainer, nestValue, PARAMETER_DEPTH } from "./padding.ts";

const LABEL = formatPathLabel(PARAMETERS_PATH);
const MAX_DEPTH_LABEL = " at the greatest depth";

/**
 * Each builder returns a string of `length` code points. For any other unit of length, at least one builder gives a
 * different count.
 */
const STRING_BUILDERS: Readonly<Record<string, (length: number) => string>> = {
  "astral characters": (length) => "😀".repeat(length),
  "one astral character": (length) => `${"a".repeat(length - 1)}😀`,
  "multi-byte characters": (length) => "€".repeat(length),
  "combining marks": (length) => "".padEnd(length, "e\u0301"),
  "trailing white space": (length) => `${"a".repeat(length - 1)} `,
};

/** Valid names that resemble reserved ones. */
const UNUSUAL_NAMES = [
  ..."toString valueOf hasOwnProperty toJSON length then Constructor PROTOTYPE __proto _proto__ constructors".split(
    " ",
  ),
  ..."my_prototype __proto___ __a__ $ref a.b a/b 0 -1 code url".split(" "),
];
const UNUSUAL_STRINGS = [
  ...[
    " ",
    "\0",
    "\n",
    "a\r\nb",
    "\x7f",
    "\x85",
    "é",
    "e\u0301",
    "中",
    "\u2028",
    "\ud7ff",
    "\ue000",
    "\ufeff",
    "\ufffd",
  ],
  ...["\ufffe", "\uffff", "😀", "a😀b", "\u{10000}", "\u{103ff}", "\u{10fc00}", "\u{10ffff}", "\\ud800"],
];
const UNUSUAL_NUMBERS = [0, -0, -1, 0.5, -2.5, 5e-324, 1e-7, 2 ** 31, 2 ** 32, 1e9 + 1, 1e15, 2 ** 52 - 0.5];
const NEAR_DUPLICATES = [
  ["a", "A"],
  ["a", "a "],
  ["é", "e\u0301"],
  ["1", "1.0"],
  ["a", "b", "a,b"],
  ["ab", "a"],
];
const SIMPLE_NAMES = ["a", "b", "mode", "count", "items", "note"];

const ILL_FORMED_STRINGS: Readonly<Record<string, readonly string[]>> = {
  "a lone high surrogate": ["\ud800a", "a\udbffb", "\ud83d\ue000"],
  "a lone low surrogate": ["a\udc00", "a\udfffb"],
  "a high surrogate at the end": ["\ud800", "a\udbff"],
  "a low surrogate at the start": ["\udc00", "\udfffa"],
  "surrogates out of order": ["\ude00\ud83d", "\ud83d\ud83d", "\ude00\ude00"],
  "a lone surrogate beside a pair": ["\ud83d😀", "😀\ude00", "😀a\ud83d"],
};

function generateValue(random: Random, levels: number, unusualProbability: number): Json {
  const isUnusual = random.nextBoolean(unusualProbability);
  switch (random.nextIntBelow(levels > 0 ? 6 : 3)) {
    case 0:
      return random.pickItem([null, true, false]);
    case 1:
      return isUnusual ? random.pickItem(UNUSUAL_NUMBERS) : random.nextIntBetween(1, 1000);
    case 2:
      return random.pickItem(
        isUnusual ? random.pickItem([UNUSUAL_STRINGS, UNUSUAL_NAMES, RESERVED_NAMES, [""]]) : SIMPLE_NAMES,
      );
    case 3:
      return generateParameters(random, levels - 1, unusualProbability);
    default:
      return Array.from({ length: random.nextIntBelow(4) }, () =>
        generateValue(random, levels - 1, unusualProbability),
      );
  }
}

/** `unusualProbability` is the probability that a key or scalar is an edge case. */
export function generateParameters(random: Random, levels: number, unusualProbability: number): JsonObject {
  const members: Record<string, Json> = {};
  for (let remaining = random.nextIntBelow(5); remaining > 0; remaining--) {
    const names = random.nextBoolean(unusualProbability)
      ? random.pickItem([UNUSUAL_NAMES, UNUSUAL_STRINGS])
      : SIMPLE_NAMES;
    members[random.pickItem(names)] = generateValue(random, levels, unusualProbability);
  }
  return members;
}

/** Returns a copy of `event` with `members` inserted into its parameters. */
type MemberInserter = (event: Json, members: JsonObject, random: Random) => Json;

function createMemberInserters({ depth, rootDepth = 0 }: EventLimits): Readonly<Record<string, MemberInserter>> {
  const maxLevels = depth - rootDepth - PARAMETER_DEPTH - 2;
  const addNestedValue = (event: Json, value: Json): Json => addParameters(event, { p: value });
  return {
    "": (event, members) => replaceParameters(event, members),
    " in an object": (event, members) => addNestedValue(event, members),
    " in an array": (event, members, random) => addNestedValue(event, random.shuffleItems<Json>([members, 0, "a"])),
    " further down": (event, members, random) =>
      addNestedValue(event, nestValue(members, random.nextIntBetween(1, maxLevels), createRandomWrapper(random))),
    [MAX_DEPTH_LABEL]: (event, members, random) =>
      addNestedValue(event, nestValue(members, maxLevels + 1, createRandomWrapper(random))),
  };
}

function createLengthTargets(label: string, lengthMax: number, insertValue: ValueInserter<Json>): BoundaryTarget[] {
  const createPair = (ruleSuffix: string, buildString: (length: number) => string): BoundaryTarget[] =>
    createTargetPair(
      `${label} maxLength ${lengthMax}${ruleSuffix}`,
      (excess) => (event, random) => insertValue(event, buildString(lengthMax + excess), random),
    );
  const unicodeTargets = Object.entries(STRING_BUILDERS).flatMap(([name, buildString]) =>
    createPair(`, ${name}`, buildString),
  );
  return [...createPair("", (length) => "a".repeat(length)), ...unicodeTargets.map(toVariationTarget)];
}

function createScalarTargets(label: string, insertValue: ValueInserter<Json>): BoundaryTarget[] {
  const bounds = Object.entries(PARAMETER_NUMBER).flatMap(([keyword, bound]) =>
    createTargetPair(
      `${label} ${keyword} ${bound}`,
      (excess) => (event, random) => insertValue(event, bound + Math.sign(bound) * excess, random),
    ),
  );
  return [
    ...bounds,
    ...createLengthTargets(label, STRING_LENGTH_MAX, insertValue),
    toExtremeTarget(
      createInvalidTarget(`${label} far out of range`, (event, random) =>
        insertValue(event, random.pickItem(EXTREME_NUMBERS), random),
      ),
    ),
  ];
}

function createPositionTargets(positionLabel: string, insertMembers: MemberInserter): BoundaryTarget[] {
  const label = LABEL + positionLabel;
  const insertMember = (event: Json, key: string, value: Json, random: Random): Json =>
    insertMembers(
      event,
      random.pickItem([{ [key]: value }, { first: 0, [key]: value }, { [key]: value, last: 0 }]),
      random,
    );
  const insertMemberValue = (event: Json, value: Json, random: Random): Json => insertMember(event, "a", value, random);
  const insertItem = (event: Json, value: Json, random: Random): Json => {
    const items = [...createZeros(random.pickItem([0, 1, 2, MEMBERS_MAX - 1])), value];
    return insertMemberValue(event, random.nextBoolean(0.5) ? items : random.shuffleItems(items), random);
  };
  const insertKey = (event: Json, key: Json, random: Random): Json =>
    insertMember(event, key as string, random.pickItem([0, 1, null, "a", {}, []]), random);
  const createZeros = (count: number): Json[] => Array<Json>(count).fill(0);
  const createCountTargets = (
    keyword: string,
    insertValue: (event: Json, members: Json[], random: Random) => Json,
  ): BoundaryTarget[] =>
    createTargetPair(
      `${label} ${keyword} ${MEMBERS_MAX}`,
      (excess) => (event, random) => insertValue(event, createZeros(MEMBERS_MAX + excess), random),
    );
  const arrayTargets = [
    ...createScalarTargets(`${label}: item`, insertItem).map(toVariationTarget),
    ...createCountTargets("maxItems", insertMemberValue),
  ];
  return [
    ...createScalarTargets(`${label}: value`, insertMemberValue),
    ...createTargetPair(
      `${label}: key minLength 1`,
      (excess) => (event, random) => insertKey(event, "a".slice(excess), random),
    ),
    ...createLengthTargets(`${label}: key`, NAME_LENGTH_MAX, insertKey),
    ...RESERVED_NAMES.map((name) =>
      createInvalidTarget(`${label}: key "${name}"`, (event, random) => insertKey(event, name, random)),
    ),
    ...createCountTargets("maxProperties", (event, members, random) =>
      insertMembers(event, createObjectContainer(members), random),
    ),
    ...(positionLabel === MAX_DEPTH_LABEL ? [] : arrayTargets),
  ];
}

export function createParameterTargets(limits: EventLimits): BoundaryTarget[] {
  return Object.entries(createMemberInserters(limits)).flatMap(([positionLabel, insertMembers]) =>
    createPositionTargets(positionLabel, insertMembers),
  );
}

export function createParametersTypeTargets(): BoundaryTarget[] {
  const createValueSetter =
    (values: readonly Json[]): Mutator =>
    (event, random) =>
      replaceParameters(event, random.pickItem(values));
  return [
    createValidTarget(`${LABEL} type object, empty`, createValueSetter([{}])),
    createInvalidTarget(`${LABEL} type object`, createValueSetter([0, "", "a", true])),
    createInvalidTarget(`${LABEL} type object, null`, createValueSetter([null])),
    createInvalidTarget(`${LABEL} type object, as a list`, createValueSetter([[], [{}], [0]])),
  ];
}

/**
 * Returns targets with unusual but valid strings, and with lone surrogates, at every position that allows arbitrary
 * strings.
 */
export function createStringTargets(limits: EventLimits): BoundaryTarget[] {
  const inserters = Object.values(createMemberInserters(limits));
  const insertNestedMembers = (event: Json, members: JsonObject, random: Random): Json =>
    random.pickItem(inserters)(event, members, random);
  const addRandomPadding = (value: string, length: number, random: Random): string =>
    random.nextBoolean(0.2) ? value.padStart(length, "a") : value;
  const stringInserters: Readonly<Record<string, (event: Json, value: string, random: Random) => Json>> = {
    "a value": (event, value, random) =>
      insertNestedMembers(event, { a: addRandomPadding(value, STRING_LENGTH_MAX, random) }, random),
    "an item": (event, value, random) => insertNestedMembers(event, { a: random.shuffleItems(["a", value]) }, random),
    "a key": (event, value, random) =>
      insertNestedMembers(event, { [addRandomPadding(value, NAME_LENGTH_MAX, random)]: 0 }, random),
    "a criterion": (event, value, random) =>
      replaceValueAt(event, CRITERIA_PATH, random.shuffleItems(["complete", value])),
  };
  const targets = Object.entries(stringInserters).flatMap(([positionLabel, insertValue]) => [
    createValidTarget(`Unicode, odd characters in ${positionLabel}`, (event, random) =>
      insertValue(event, random.pickItem(UNUSUAL_STRINGS), random),
    ),
    createValidTarget(`an odd name as ${positionLabel}`, (event, random) =>
      insertValue(event, random.pickItem(UNUSUAL_NAMES), random),
    ),
    ...Object.entries(ILL_FORMED_STRINGS).map(([name, strings]) =>
      createInvalidTarget(`Unicode, ${name} in ${positionLabel}`, (event, random) =>
        insertValue(event, random.pickItem(strings), random),
      ),
    ),
  ]);
  const createCriteriaSetter =
    (strings: readonly string[]): Mutator =>
    (event) =>
      replaceValueAt(event, CRITERIA_PATH, strings);
  return [
    ...targets,
    createValidTarget("reserved names as values", (event, random) =>
      insertNestedMembers(event, { a: [...RESERVED_NAMES] }, random),
    ),
    createValidTarget("reserved names as criteria", createCriteriaSetter(RESERVED_NAMES)),
    createValidTarget("criteria that nearly repeat", (event, random) =>
      replaceValueAt(event, CRITERIA_PATH, random.pickItem(NEAR_DUPLICATES)),
    ),
    createInvalidTarget("a reserved name as a repeated criterion", createCriteriaSetter(["__proto__", "__proto__"])),
    createInvalidTarget("Unicode, a pair split over two strings", (event, random) =>
      insertNestedMembers(
        event,
        random.pickItem<JsonObject>([{ a: ["\ud83d", "\ude00"] }, { "\ud83d": "\ude00" }]),
        random,
      ),
    ),
  ];
}
