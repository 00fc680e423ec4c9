import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createSchemaGenerator } from "../../generators/schema/generator.ts";
import { isValid } from "../../oracles/json-schema/validate.ts";
import { EVENT_SCHEMA } from "../../src/contracts/event.ts";
import { PROHIBITED_FIELDS } from "../../src/contracts/numerics.ts";
import { NUMERICS_REQUEST_SCHEMA } from "../../src/contracts/request.ts";
import { loadSchema, schemaOf } from "../../src/files/schema-file.ts";
import createEventsSuite from "../../src/suites/events/suite.ts";
import createRequestsSuite from "../../src/suites/requests/suite.ts";
import { resolveSharedPath } from "../support/shared.ts";
import { generateCases } from "../support/suites.ts";

test.each([
  ["operation-event.schema.json", EVENT_SCHEMA, createEventsSuite],
  ["numerics-contract.json#/request_schema", NUMERICS_REQUEST_SCHEMA, createRequestsSuite],
])("the built-in schema accepts the same values as %s", (file, builtinSchema, createSuite) => {
  const published = loadSchema(resolveSharedPath(`contracts/${file}`));
  const builtin = schemaOf(builtinSchema);
  // Cases generated from only one schema would miss a limit that only the other has.
  const fromPublished = { generator: createSchemaGenerator(published) };
  const inputs = [
    ...generateCases(createSuite(), 2400),
    ...["valid", "boundary", "invalid"].flatMap((mode) => [...generateCases(fromPublished, 600, 1, mode)]),
  ].map((generated) => generated.case);

  const verdicts = inputs.map((input) => isValid(published, input));

  expect(inputs.filter((input, index) => isValid(builtin, input) !== verdicts[index])).toEqual([]);
  expect(verdicts.filter((verdict) => verdict).length).toBeGreaterThan(1500);
  expect(verdicts.filter((verdict) => !verdict).length).toBeGreaterThan(1500);
});

test("PROHIBITED_FIELDS matches the published contract", () => {
  const contract = JSON.parse(readFileSync(resolveSharedPath("contracts/numerics-contract.json"), "utf8"));

  expect(PROHIBITED_FIELDS).toEqual(contract.prohibited_fields);
});
