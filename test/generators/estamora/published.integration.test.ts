/** Checks generated and exported cases against the published schemas and profile. */
import { readdirSync, readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { validateBundleVector } from "../../../src/evaluators/vectors/bundle-vector-rules.ts";
import { loadProfile } from "../../../src/files/estamora.ts";
import createPredicatesSuite from "../../../src/suites/predicates/suite.ts";
import { SoundToken } from "../../../src/suites/vectors/subjects/reference-token.ts";
import createVectorsSuite from "../../../src/suites/vectors/suite.ts";
import { resolveSharedPath } from "../../support/shared.ts";
import { evaluateSubject, generateCases } from "../../support/suites.ts";

const SCHEMAS = resolveSharedPath("corpora/estamora/schema/");
const PROFILE = resolveSharedPath("corpora/estamora/profiles/sep-41/1.0");
const schemas = Object.fromEntries(
  readdirSync(SCHEMAS).map((file) => [file.split(".")[0], JSON.parse(readFileSync(SCHEMAS + file, "utf8"))]),
);
const ajv = addFormats(new Ajv2020({ strict: false, schemas: Object.values(schemas) }));
const isVector = ajv.getSchema(schemas.vector.$id);
const isPredicate = ajv.getSchema(`${schemas.assertion.$id}#/$defs/predicate`);
const isExpression = ajv.getSchema(`${schemas.assertion.$id}#/$defs/valueExpr`);

const suite = createVectorsSuite({ profile: PROFILE, settings: { vectors: { sequences: false } } });
const profile = loadProfile(PROFILE);
const runReferenceToken = suite.adaptExport(SoundToken);

function isMergeableCase(vector) {
  if (!isVector(vector) || suite.validateCase(vector) || validateBundleVector(vector, profile)) return false;
  return ["pass", "excused"].includes(evaluateSubject(suite, runReferenceToken, vector).kind);
}

test("generated vectors are valid, and the reference token fails none under the published profile", () => {
  expect([...generateCases(suite, 768, 2)].filter((labeledCase) => !isMergeableCase(labeledCase.case))).toEqual([]);
});

test("generated predicates and their exported vectors are valid", () => {
  const { oracle, exportFinding } = createPredicatesSuite();
  const cases = [...generateCases(createPredicatesSuite(), 768, 2, "valid")].map((labeledCase) => labeledCase.case);
  const files = cases.flatMap(
    (input) => exportFinding({ id: "0a1b", input, expected: oracle.computeExpected(input) }) ?? [],
  );

  expect(
    cases.filter(
      ({ predicate, inputs }) => !isPredicate(predicate) || !Object.values(inputs).every((item) => isExpression(item)),
    ),
  ).toEqual([]);
  expect(files.length).toBeGreaterThan(50);
  expect(files.filter(({ text }) => !isMergeableCase(parse(text)))).toEqual([]);
});
