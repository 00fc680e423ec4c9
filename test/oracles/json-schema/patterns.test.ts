import { parseRegExpLiteral } from "@eslint-community/regexpp";
import { expect, test } from "vitest";
import { compileSchema } from "../../../oracles/json-schema/compile.ts";
import { Matcher } from "../../../oracles/json-schema/matcher.ts";
import { createSafeRegex } from "../../../oracles/json-schema/patterns.ts";
import { isValid } from "../../../oracles/json-schema/validate.ts";
import { Random } from "../../../src/core/random.ts";

const ATOMS = ["a", "a", "a", "b", "b", "-", ".", "[ab]", "[^a]", "\\w", "\\W", "\\x61", "😀", "[😀b]", "\\ud83d"];
const ASSERTIONS = ["^", "$", "\\b", "\\B"];
const LOOKAROUNDS = ["(?=", "(?!", "(?<=", "(?<!"];
const QUANTIFIERS = ["", "", "", "*", "+", "?", "*?", "{2}", "{0}", "{0,2}", "{2,3}", "{2,}"];
const CHARACTERS = ["a", "a", "a", "a", "b", "b", "-", "\n", "😀", "\ud83d"];

const createMatcher = (regex) => new Matcher(parseRegExpLiteral(regex).pattern, regex.unicode);
const generateArray = (count, createItem) => Array.from({ length: count }, createItem);

function generatePattern(random, depth) {
  const generateTerm = () => {
    const kind = random.nextIntBetween(0, depth > 0 ? 11 : 5);
    if (kind === 0) return random.pickItem(ASSERTIONS);
    if (kind <= 5) return random.pickItem(ATOMS) + random.pickItem(QUANTIFIERS);
    if (kind === 6) return `${random.pickItem(LOOKAROUNDS)}${generatePattern(random, depth - 1)})`;
    return `${random.pickItem(["(", "(?:"])}${generatePattern(random, depth - 1)})${random.pickItem(QUANTIFIERS)}`;
  };
  return generateArray(random.nextIntBetween(1, 2), () =>
    generateArray(random.nextIntBetween(0, 3), generateTerm).join(""),
  ).join("|");
}

/** Without this prefix, V8 also tries an empty match inside a surrogate pair, which ECMA-262 does not. */
const createReferenceRegex = ({ source, flags }) => new RegExp(`^[^]*?(?:${source})`, flags);

test("the matcher agrees with the native engine", () => {
  const random = new Random(1);
  const counts = { true: 0, false: 0 };
  for (let run = 0; run < 400; run++) {
    const source = generatePattern(random, 2);
    const regex = new RegExp(run % 4 ? `^(?:${source})$` : source, random.pickItem(["u", ""]));
    const [matcher, engine] = [createMatcher(regex), createReferenceRegex(regex)];
    for (const input of generateArray(8, () =>
      generateArray(random.nextIntBetween(0, 5), () => random.pickItem(CHARACTERS)).join(""),
    )) {
      const expected = engine.test(input);
      if (matcher.testString(input) !== expected)
        expect.fail(`${regex} on ${JSON.stringify(input)} should be ${expected}`);
      counts[expected]++;
    }
  }
  expect(Math.min(counts.true, counts.false)).toBeGreaterThan(800);
});

test.each([
  [/^(a|aa){2}$/, ["aa", "aaa", "aaaa"], ["a", "aaaaa"]],
  [/^(a+){3}$/, ["aaa", "aaaa"], ["aa"]],
  [/^(a{0,2}b|a)*$/, ["aaab", "aaaab"], ["aac"]],
  [/^(a|(aa|a|c){0,2}b)*$/, ["aaccb"], ["acccb"]],
  [/^(a|\b){1000000000}$/, ["a", "aaa"], ["", "ab"]],
  [/^(a|b){3}$/, ["aba"], ["", "ab"]],
  [/^(?=ab)(?<!a)a(?<=^a)b(?<=ab)/, ["ab"], ["ba", "aab"]],
  [/^\p{Lu}.$/u, ["É😀"], ["é😀", "É\n"]],
])("matches %s according to ECMA-262", (regex, matching, nonMatching) => {
  expect([...matching, ...nonMatching].filter((input) => createMatcher(regex).testString(input))).toEqual(matching);
});

test.each([
  ["^(a+)+$", "a"],
  ["^(a|a|a|a|a|a)*$", "a"],
  ["^(\\w+\\s?)*$", "word "],
  ["^(a|(a+b)+|a)*$", "a"],
  ["^(a{1,3}){1,9000}$", "a"],
  ["^(-[a-z-]+)*$", "-a"],
  ["^(-a*a*)*$", "-a"],
  ["^((a|a){1})*$", "a"],
  ["^((?=.*a)(a|a))+$", "a"],
  [`^${"(".repeat(40)}a${")+".repeat(40)}$`, "a"],
])("a near miss of %s does not hang", (pattern, unit) => {
  const schema = compileSchema({ pattern });
  for (const input of [unit.repeat(17), unit.repeat(400)]) {
    expect([isValid(schema, input), isValid(schema, `${input}!`)]).toEqual([true, false]);
  }
});

test("uses the native engine for an unambiguous pattern", () => {
  const unambiguous = [/^[a-z]+$/, /(a|b)?(cd)+/, /^\w+(-\w+)*$/, /^([a-z]+\.)+[a-z]+$/, /^([\da-f]{2}\s){5}$/];
  expect(unambiguous.filter((regex) => createSafeRegex(regex) !== regex)).toEqual([]);
});

test("uses the native engine if the result depends on a backreference or group modifiers", () => {
  const doubled = /^(a|b)+-\1$/;
  expect(["ab-b", "ab-a", "ab"].map((input) => createMatcher(doubled).testString(input))).toEqual([
    undefined,
    undefined,
    false,
  ]);
  expect(["ab-b", "ab-a", "ab"].map((input) => createSafeRegex(doubled).test(input))).toEqual([true, false, false]);
  expect(new Matcher(parseRegExpLiteral("/(?i:a)/").pattern, false).testString("A")).toBeUndefined();
});
