import { expect, test } from "vitest";
import { compileSchema } from "../../../oracles/json-schema/compile.ts";
import { createCustomDialect, parseDraftUri } from "../../../oracles/json-schema/dialect.ts";
import { isValid } from "../../../oracles/json-schema/validate.ts";

const splitWords = (text) => text.split(/\s+/);
const getVocabularyUri = (name) => `https://json-schema.org/draft/2020-12/vocab/${name}`;
const getDialectKeywords = (draft, ...names) =>
  createCustomDialect({ $vocabulary: Object.fromEntries(names.map((name) => [getVocabularyUri(name), true])) }, draft)
    .keywords;

const APPLICATORS = `allOf anyOf oneOf not if then else items contains properties patternProperties additionalProperties
  propertyNames dependentSchemas dependencies`;
const VALIDATION = `type enum const multipleOf minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength pattern
  minItems maxItems uniqueItems minContains maxContains minProperties maxProperties required dependentRequired`;

test.each([
  [2020, "applicator", `${APPLICATORS} prefixItems`],
  [2020, "unevaluated", "unevaluatedItems unevaluatedProperties"],
  [2020, "validation", VALIDATION],
  [2020, "format", ""],
  [2019, "applicator", `${APPLICATORS} additionalItems unevaluatedItems unevaluatedProperties`],
])("in draft %i, the %s vocabulary adds its own keywords", (draft, name, keywords) => {
  const added = [...getDialectKeywords(draft, name)].filter((keyword) => !getDialectKeywords(draft).has(keyword));
  expect(added.sort()).toEqual(splitWords(keywords).filter(Boolean).sort());
});

test("identifier and reference keywords are active with any vocabularies", () => {
  expect([...getDialectKeywords(2019)]).toEqual(
    expect.arrayContaining(splitWords("$id $anchor $ref $recursiveRef $recursiveAnchor")),
  );
  expect([...getDialectKeywords(2020)]).toEqual(
    expect.arrayContaining(splitWords("$id $anchor $ref $dynamicRef $dynamicAnchor")),
  );
});

test.each([`${getVocabularyUri("core")}2`, `urn:${getVocabularyUri("core")}`])(
  "%s is not a standard vocabulary",
  (uri) => {
    expect(createCustomDialect({ $vocabulary: { [uri]: true } }, 2020)).toBe(uri);
  },
);

test("parses the official URI of each draft", () => {
  const paths = ["draft-04", "draft-06", "draft-07", "draft/2019-09", "draft/2020-12"];
  expect(paths.map((path) => parseDraftUri(`http://json-schema.org/${path}/schema#`))).toEqual([4, 6, 7, 2019, 2020]);
});

test("sibling $ref and $dynamicRef both apply", () => {
  const node = compileSchema({
    $ref: "#/$defs/a",
    $dynamicRef: "#/$defs/b",
    $defs: { a: { minimum: 1 }, b: { maximum: 1 } },
  });
  expect([0, 1, 2].map((value) => isValid(node, value))).toEqual([false, true, false]);
});
