import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { addFormat } from "@hyperjump/json-schema/experimental";
import { describe, expect, test } from "vitest";
import { createSchemaGenerator } from "../../../generators/schema/generator.ts";
import { isValid } from "../../../oracles/json-schema/validate.ts";
import { getValueAt } from "../../../src/core/json.ts";
import { loadSchema, schemaOf, splitSource } from "../../../src/files/schema-file.ts";
import { CONTRACT_SOURCES, listSchemaStoreFiles } from "../../support/schema-corpora.ts";
import { resolveSharedPath } from "../../support/shared.ts";
import { generateNodeCases } from "./support.ts";
import { URI_GRAMMARS } from "./uri-grammar.ts";
import { createHyperjumpValidator } from "./validators.ts";

// Hyperjump rejects valid URIs that violate scheme-specific rules (docs/findings.md), so these formats use the RFC's
// grammar.
for (const [format, grammar] of Object.entries(URI_GRAMMARS)) {
  addFormat({
    id: `https://json-schema.org/format/${format}`,
    handler: (value) => typeof value !== "string" || grammar.test(value),
  });
}

const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));

function findMislabelledCases(node, validateValue, count, modes = ["valid", "boundary", "invalid"]) {
  return modes
    .flatMap((mode) => generateNodeCases(node, mode, count))
    .filter((testCase) => validateValue(testCase.case) !== testCase.valid);
}

function createContractValidator(source) {
  const { file, pointer } = splitSource(source);
  const document = readJson(file);
  if (pointer) return createHyperjumpValidator({ ...document.request_schema, $defs: document.$defs });
  const siblingFiles = file.includes("estamora")
    ? readdirSync(dirname(file)).filter((name) => name !== basename(file))
    : [];
  const referencedSchemas = siblingFiles
    .map((name) => readJson(join(dirname(file), name)))
    .map((siblingSchema) => [siblingSchema.$id, siblingSchema]);
  return createHyperjumpValidator(document, { others: referencedSchemas });
}

describe("Hyperjump agrees with every label", () => {
  test.each(Object.entries(CONTRACT_SOURCES))("on the %s contract", async (_name, source) => {
    expect(findMislabelledCases(loadSchema(source), await createContractValidator(source), 100)).toEqual([]);
  });

  test.each(readJson(resolveSharedPath("corpora/hard-schemas.json")))("on $name", async ({ schema }) => {
    expect(findMislabelledCases(schemaOf(schema), await createHyperjumpValidator(schema), 100)).toEqual([]);
  });

  test("on the SchemaStore sample", async () => {
    for (const file of listSchemaStoreFiles()) {
      // Hyperjump ignores definitions that are siblings of a root `$ref`.
      const { $ref, ...rest } = readJson(file);
      const validateValue = await createHyperjumpValidator(
        $ref ? { ...rest, allOf: [{ $ref }, ...(rest.allOf ?? [])] } : rest,
      );

      expect(findMislabelledCases(loadSchema(file), validateValue, 8), file).toEqual([]);
    }
  });
});

test.each([
  ["draft4", 4],
  ["draft7", 7],
  ["draft2019-09", 2019],
  ["draft2020-12", 2020],
])("every satisfiable schema of the official %s tests yields valid values", (directory, draft) => {
  const testDirectory = resolveSharedPath(`corpora/json-schema-test-suite/tests/${directory}`);
  const groups = readdirSync(testDirectory)
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => readJson(join(testDirectory, name)))
    .filter(
      ({ schema, tests }) => tests.some(({ valid }) => valid) && !JSON.stringify(schema).includes("localhost:1234"),
    );
  expect(groups.length).toBeGreaterThan(100);
  for (const { schema, description } of groups) {
    const node = schemaOf(schema, { defaultDraft: draft });
    expect(
      findMislabelledCases(node, (value) => isValid(node, value), 10, ["valid"]),
      description,
    ).toEqual([]);
  }
});

describe("1,000 cases of the event contract", () => {
  const node = loadSchema(CONTRACT_SOURCES.event);
  const boundaryCases = generateNodeCases(node, "boundary", 1000);
  const invalidCases = generateNodeCases(node, "invalid", 1000);

  test("cover every boundary that the generator lists", () => {
    const coveredRules = new Set([...boundaryCases, ...invalidCases].map(({ valid, rule }) => `${valid} ${rule}`));
    const boundaries = createSchemaGenerator(node).listBoundaries();

    expect(boundaries.filter(({ valid, rule }) => !coveredRules.has(`${valid} ${rule}`))).toEqual([]);
  });

  test("include every reachable limit and a value outside every limit", () => {
    const getMagnitude = (value) =>
      typeof value === "number" ? value : [...(typeof value === "string" ? value : Object.keys(value ?? {}))].length;
    const collectLimits = (schema, path) => [
      ...Object.entries(schema).flatMap(([keyword, limit]) =>
        /^(min|max)/.test(keyword) ? { path, keyword, limit } : [],
      ),
      ...Object.entries(schema.properties ?? {}).flatMap(([name, child]) => collectLimits(child, [...path, name])),
    ];
    const limits = collectLimits(readJson(CONTRACT_SOURCES.event), []);
    const findUncoveredLimits = (cases, step) =>
      limits
        .filter(({ path, keyword, limit }) => {
          const expected = limit + (keyword.startsWith("min") ? -step : step);
          return !cases.some(
            (testCase) =>
              getValueAt(testCase.case, path) != null && getMagnitude(getValueAt(testCase.case, path)) === expected,
          );
        })
        .map(({ path, keyword }) => `${path.join("/")} ${keyword}`);

    expect(findUncoveredLimits(invalidCases, 1)).toEqual([]);
    // The patterns of these fields match no string of length 1.
    expect(findUncoveredLimits(boundaryCases, 0)).toEqual([
      "id minLength",
      "source minLength",
      "time minLength",
      "data/operation_id minLength",
    ]);
  });
});
