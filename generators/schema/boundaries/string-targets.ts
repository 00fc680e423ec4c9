/** Boundary targets for `pattern` and `format`. */
import { type AST, visitRegExpAST } from "@eslint-community/regexpp";
import { UNBOUNDED } from "../../regex/automaton.ts";
import { hasCodePoint, toCharSet, UNICODE_SCALARS } from "../../regex/char-set.ts";
import { getRegex, type Regex } from "../../regex/regex.ts";
import { getFormatPatterns } from "../formats/patterns.ts";
import {
  ALWAYS,
  constrainPattern,
  constrainSize,
  NEVER,
  NUMBER,
  type Rule,
  type RuleOfKind,
  requireAll,
  requireEnum,
  requireType,
  STRING,
} from "../logic/rule.ts";
import { getRule } from "../logic/translate.ts";
import { getFormatRange } from "../values/number.ts";
import { getAutomaton } from "../values/string.ts";
import type { SchemaLocation } from "./schema-location.ts";
import { addImpliedFallback, type BoundaryTarget, createSatisfyingTarget, createViolatingTarget } from "./target.ts";

/**
 * Maximum number of quantifiers, and of character classes, targeted in one pattern. Each requires its own automaton.
 */
const MAX_NODES_PER_KIND = 8;
const MAX_REPEAT_COUNT = 2048;
const BASE_STRING_COUNT = 6;

type StringEdit = (value: string) => string[];

function swapCase(value: string): string {
  return value === value.toUpperCase() ? value.toLowerCase() : value.toUpperCase();
}

function createReplacementEdit(pattern: RegExp, replaceChar: (char: string) => string): StringEdit {
  return (value) => {
    const matches = [...value.matchAll(pattern)];
    return [...matches.slice(0, 1), ...matches.slice(-2)].map(
      ({ 0: char, index }) => value.slice(0, index) + replaceChar(char) + value.slice(index + char.length),
    );
  };
}

export const STRING_EDITS = {
  "trailing newline": (value) => [`${value}\n`],
  "leading newline": (value) => [`\n${value}`],
  "surrounding space": (value) => [` ${value}`, `${value} `],
  "changed letter case": (value) => [swapCase(value), ...createReplacementEdit(/\p{L}/gu, swapCase)(value)],
  "a character more": (value) => [value + ([...value].at(-1) ?? "a"), `${value}a`],
  "a character less": (value) => [[...value].slice(0, -1).join(""), [...value].slice(1).join("")],
  "non-ASCII digit": createReplacementEdit(/\d/g, (digit) => String.fromCharCode(0x660 + Number(digit))),
  "non-ASCII letter": createReplacementEdit(/[a-z]/gi, (letter) => (/k/i.test(letter) ? "\u212a" : "é")),
  "NUL character": (value) => [`${value}\0`],
  "lone surrogate": createReplacementEdit(/./gsu, () => "\ud800"),
} satisfies Record<string, StringEdit>;

export function requireMatchingString(source: string, isUnicode = true): Rule {
  return requireAll(requireType(STRING), constrainPattern(getRegex(source, isUnicode)));
}

/** Returns a rule that matches the results of `applyEdit` on short valid strings. */
function requireEditedString(location: SchemaLocation, applyEdit: StringEdit, maxLength = Infinity): Rule {
  const validStrings = location.planner
    .getPlan([requireType(STRING), getRule(location.node)])
    .getSamples(4 * BASE_STRING_COUNT) as string[];
  const baseStrings = validStrings.sort((left, right) => left.length - right.length).slice(0, 2 * BASE_STRING_COUNT);
  return requireEnum(baseStrings.filter(({ length }) => length <= maxLength).flatMap(applyEdit));
}

/**
 * Makes named groups non-capturing, because repeating a node would duplicate their names. Escapes and classes are
 * matched only to skip them.
 */
function removeGroupNames(source: string): string {
  return source.replaceAll(/\\.|\[(?:\\.|[^\\\]])*\]|\(\?<[^=!][^>]*>/gs, (token) =>
    token[0] === "(" ? "(?:" : token,
  );
}

/**
 * Returns a rule for the pattern with `targetNode` replaced by `replacement`, restricted so that every match includes
 * it.
 */
function rewritePattern({ source, isUnicode }: Regex, targetNode: AST.Node, replacement: string): Rule {
  let result = replacement;
  for (let node = targetNode; node.parent; node = node.parent) {
    const { parent } = node;
    if (parent.type === "Assertion") return NEVER;
    if (parent.type === "Alternative") {
      result = source.slice(parent.start, node.start) + result + source.slice(node.end, parent.end);
    } else if (parent.type === "Quantifier") {
      const maxCount = parent.max === Infinity ? "" : Math.max(0, parent.max - 1);
      result = `${node.raw}{${Math.max(0, parent.min - 1)},${maxCount}}${result}`;
    } else {
      result = `(?:${result})`;
    }
  }
  return requireMatchingString(removeGroupNames(result), isUnicode);
}

function collectPatternNodes({ syntax }: Regex): { quantifiers: AST.Quantifier[]; classes: AST.CharacterClass[] } {
  const quantifiers: AST.Quantifier[] = [];
  const classes = new Map<string, AST.CharacterClass>();
  visitRegExpAST(syntax, {
    onQuantifierEnter: (node) => node.raw.includes("{", node.element.raw.length) && quantifiers.push(node),
    onCharacterClassEnter: (node) => classes.has(node.raw) || classes.set(node.raw, node),
  });
  return {
    quantifiers: quantifiers.slice(0, MAX_NODES_PER_KIND),
    classes: [...classes.values()].slice(0, MAX_NODES_PER_KIND),
  };
}

function* generatePatternNodeTargets(regex: Regex, safeLengthRule: Rule): Generator<BoundaryTarget> {
  const { quantifiers, classes } = collectPatternNodes(regex);
  for (const targetNode of quantifiers) {
    const createRepeatFactory = (count: number) => (): Rule =>
      rewritePattern(regex, targetNode, `${targetNode.element.raw}{${count}}`);
    for (const [limit, outsideCount] of [
      [targetNode.min, targetNode.min - 1],
      [targetNode.max, targetNode.max + 1],
    ]) {
      if (outsideCount < 0 || limit > MAX_REPEAT_COUNT) continue;
      if (targetNode.min < targetNode.max)
        yield createSatisfyingTarget(createRepeatFactory(limit), `${targetNode.raw} ${limit} times`);
      yield createViolatingTarget(
        () => requireAll(createRepeatFactory(outsideCount)(), safeLengthRule),
        `${targetNode.raw} ${outsideCount} times`,
      );
    }
  }
  for (const targetNode of classes) {
    const rangeBounds = toCharSet(targetNode).slice(0, 2 * MAX_NODES_PER_KIND);
    const outsideCodePoints = rangeBounds
      .map((codePoint, index) => codePoint - 1 + (index % 2))
      .filter((codePoint) => codePoint < 0x10000 && hasCodePoint(UNICODE_SCALARS, codePoint));
    const adjacentClass = `[${outsideCodePoints.map((codePoint) => `\\u${codePoint.toString(16).padStart(4, "0")}`).join("")}]`;
    yield createViolatingTarget(
      () => requireAll(rewritePattern(regex, targetNode, adjacentClass), safeLengthRule),
      `a character next to ${targetNode.raw}`,
    );
  }
}

export function* generatePatternTargets(
  location: SchemaLocation,
  { regex }: RuleOfKind<"pattern">,
): Generator<BoundaryTarget> {
  const createLengthFactory = (extreme: "minLength" | "maxLength") => (): Rule => {
    const length =
      regex.longRun?.[extreme === "minLength" ? "min" : "max"] ?? getAutomaton([{ regex, matches: true }])[extreme];
    return length < UNBOUNDED ? requireAll(requireType(STRING), constrainSize(STRING, length, length)) : NEVER;
  };
  const maxLength = regex.maxNearMissLength;
  yield createSatisfyingTarget(() => requireType(STRING));
  yield createSatisfyingTarget(createLengthFactory("minLength"), "shortest match");
  yield createSatisfyingTarget(createLengthFactory("maxLength"), "longest match");
  yield addImpliedFallback(createViolatingTarget(() => ALWAYS));
  for (const [name, applyEdit] of Object.entries(STRING_EDITS)) {
    const target = createViolatingTarget(() => requireEditedString(location, applyEdit, maxLength), name);
    yield name === "trailing newline" ? addImpliedFallback(target) : target;
  }
  if (regex.isExact) yield* generatePatternNodeTargets(regex, constrainSize(STRING, 0, maxLength));
}

export function* generateFormatTargets(
  location: SchemaLocation,
  { name, test, types }: RuleOfKind<"format">,
): Generator<BoundaryTarget> {
  if (types === NUMBER)
    yield* getFormatRange(name).map((bound) => ({
      ...createSatisfyingTarget(() => requireEnum([bound])),
      entry: `${name} ${bound}`,
    }));
  const format = getFormatPatterns(name);
  if (format === undefined || test === undefined) return;
  yield createSatisfyingTarget(() => requireType(STRING));
  // An edge case may not match the format's `valid` pattern, so it replaces the keyword's rule.
  for (const [edgeCaseName, source] of Object.entries(format.edgeCases))
    yield { ...createSatisfyingTarget(() => requireMatchingString(source), edgeCaseName), replacesKeywordRule: true };
  for (const [nearMissName, source] of Object.entries(format.nearMisses))
    yield { ...createViolatingTarget(() => requireMatchingString(source)), entry: `${name}, ${nearMissName}` };
  yield createViolatingTarget(
    () => requireEditedString(location, STRING_EDITS["trailing newline"]),
    "trailing newline",
  );
}

/** Patterns for strings whose length differs between bytes, code units, code points and graphemes. */
export const MULTI_UNIT_PATTERNS: Readonly<Record<string, string>> = {
  "astral characters": "^[\\u{1f600}-\\u{1f64f}]+$",
  "multi-byte characters": "^[é€中]+$",
  "combining marks": "^(?:e\\u0301)+e?$",
};
