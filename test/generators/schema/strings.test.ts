import { describe, expect, test } from "vitest";
import { getRegex } from "../../../generators/regex/regex.ts";
import { getAutomaton } from "../../../generators/schema/values/string.ts";
import { FORMATS } from "../../../oracles/json-schema/formats.ts";
import { Random } from "../../../src/core/random.ts";
import { generateRandomPattern } from "./random-schemas.ts";
import { generateCases } from "./support.ts";
import { URI_GRAMMARS } from "./uri-grammar.ts";
import { createAjvValidator, createHyperjumpValidator } from "./validators.ts";

function enumerateStrings(length) {
  return length === 0 ? [""] : enumerateStrings(length - 1).flatMap((value) => [..."ab-"].map((char) => value + char));
}

test("random patterns agree with the native engine, and every feasible length yields a string", () => {
  const strings = [0, 1, 2, 3, 4].map(enumerateStrings);
  for (let seed = 0; seed < 150; seed++) {
    const random = new Random(seed);
    const regex = getRegex(generateRandomPattern(random, 1));
    const native = new RegExp(regex.source, "u");
    expect(
      strings.flat().filter((value) => regex.test(value) !== native.test(value)),
      regex.source,
    ).toEqual([]);
    for (const matches of regex.isExact ? [true, false] : []) {
      for (const [length, candidates] of strings.entries()) {
        const value = getAutomaton([{ regex, matches }]).sampleString(random, {
          min: length,
          max: length,
          targetLength: length,
          specialCharWeight: 64,
        });
        if (value === undefined)
          expect(
            candidates.map((candidate) => native.test(candidate)),
            regex.source,
          ).not.toContain(matches);
        else expect([native.test(value), [...value].length], regex.source).toEqual([matches, length]);
      }
    }
  }
});

test.each(["^(?:a\\B|[ab]*)*$", "^(?:.(?=-)|b*)*$", "^(?:(?:.\\B|a*)*|-)+$"])(
  "a loop with a nullable body agrees with the native engine: %s",
  (source) => {
    const native = new RegExp(source, "u");
    const strings = [0, 1, 2, 3].flatMap(enumerateStrings);
    expect(strings.filter((value) => getRegex(source).test(value) !== native.test(value))).toEqual([]);
  },
);

test.each(["^((?<año>x)\\d{2})+$", "^(\\\\(?<$n>x)\\d{2})+$"])("a repeated group may have any name: %s", (pattern) => {
  const rules = generateCases({ type: "string", pattern }, "invalid", 40).map(({ rule }) => rule);
  expect(rules).toContainEqual(expect.stringContaining("\\d{2} 3 times"));
});

test("a pattern that backtracks is tested in linear time", () => {
  expect(getRegex("^(a+)+$").test(`${"a".repeat(5000)}!`)).toBe(false);
});

test("near misses of a backtracking pattern are short enough to avoid validator timeouts", () => {
  const nearMisses = generateCases({ type: "string", pattern: "^(a+)+$" }, "invalid").filter(({ rule }) =>
    rule.includes("pattern"),
  );

  expect(nearMisses.length).toBeGreaterThan(20);
  expect(nearMisses.filter((testCase) => /^a{21}/.test(testCase.case))).toEqual([]);
});

describe("three validators agree with every label of the format", () => {
  test.each([...FORMATS.keys()])("%s", async (format) => {
    const schema = { type: "string", format };
    const validators = { reference: FORMATS.get(format), hyperjump: await createHyperjumpValidator(schema) };
    if (format in URI_GRAMMARS) {
      validators.grammar = (value) => URI_GRAMMARS[format].test(value);
      // Hyperjump applies scheme-specific rules (see the next test), so it receives a scheme that it has no rules for.
      const { hyperjump } = validators;
      validators.hyperjump = (value) => hyperjump(value.replace(/^(?=(?:https?|urn|file|tag|did|data):)/i, "x-"));
    }
    if (!format.startsWith("iri")) validators.ajv = createAjvValidator(schema);
    const cases = ["valid", "boundary", "invalid"].flatMap((mode) =>
      generateCases(schema, mode, Number(process.env.N ?? 100)),
    );
    for (const [name, validateValue] of Object.entries(validators)) {
      expect(
        cases
          .filter((testCase) => typeof testCase.case === "string" && validateValue(testCase.case) !== testCase.valid)
          .slice(0, 4),
        name,
      ).toEqual([]);
    }
  });
});

test.each(Object.keys(URI_GRAMMARS))("Hyperjump rejects a valid %s for the rules of its scheme", async (format) => {
  const validateWithHyperjump = await createHyperjumpValidator({ format });
  for (const value of ["https:%5Fsy", "https:a", "urn:a", "file:a", "did:a", "data:a"]) {
    expect([URI_GRAMMARS[format].test(value), FORMATS.get(format)(value)], value).toEqual([true, true]);
    expect(validateWithHyperjump(value), value).toBe(false);
  }
});
