/** Confirms each accepted finding without Quarrel's code, by calling the libraries as their READMEs show. */
import { readdirSync, readFileSync } from "node:fs";
import { Validator } from "@cfworker/json-schema";
import { validator } from "@exodus/schemasafe";
import { registerSchema, unregisterSchema, validate } from "@hyperjump/json-schema/draft-2020-12";
import "@hyperjump/json-schema/draft-04";
import "@hyperjump/json-schema/draft-06";
import "@hyperjump/json-schema/draft-07";
import "@hyperjump/json-schema/draft-2019-09";
import { Ajv } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import Ajv04 from "ajv-draft-04";
import { compileSchema } from "json-schema-library";
import { expect, test } from "vitest";

const DRAFT = "https://json-schema.org/draft/2020-12/schema";
const FIXTURE_DIRECTORY = new URL("../../regressions/validators/", import.meta.url);
const readJson = (name) => JSON.parse(readFileSync(new URL(name, FIXTURE_DIRECTORY), "utf8"));

const getDraftName = ({ $schema }) => /20..-..|[467]/.exec($schema)[0];
const AJV_CLASSES = { 4: Ajv04, 6: Ajv, 7: Ajv, "2019-09": Ajv2019, "2020-12": Ajv2020 };

const LIBRARIES = {
  ajv(schema, instance) {
    const draft = getDraftName(schema);
    const options = { strict: false, validateSchema: false, logger: false, ignoreKeywordsWithRef: draft.length === 1 };
    return new AJV_CLASSES[draft](options).validate(schema, instance);
  },
  cfworker: (schema, instance) =>
    new Validator(schema, { defaultDraft: getDraftName(schema).replace(/^6/, "7") }).validate(instance).valid,
  "json-schema-library": (schema, instance) => compileSchema(schema).validate(instance).valid,
  schemasafe: (schema, instance) => validator(schema, { mode: "spec" })(instance),
  async hyperjump(schema, instance) {
    const uri = "urn:finding:schema";
    registerSchema(schema, uri);
    try {
      return (await validate(uri, instance)).valid;
    } finally {
      unregisterSchema(uri);
    }
  },
};

async function runLibrary(library, input) {
  const { schema, instance } = structuredClone(input);
  try {
    return await LIBRARIES[library]({ $schema: DRAFT, ...schema }, instance);
  } catch (error) {
    return error.name;
  }
}

const fixtures = readdirSync(FIXTURE_DIRECTORY)
  .filter((name) => name.endsWith(".json"))
  .map(readJson);

const acceptedFixtures = fixtures.filter(({ accepted }) => accepted);
const fixedFixtures = fixtures.filter(({ accepted }) => !accepted);

test.each(acceptedFixtures)(
  "$id reproduces in the library itself",
  async ({ subject, kind, case: input, expected }) => {
    const expectedWrongOutput = kind === "wrong-value" ? !expected.valid : expect.stringMatching(/Error$/);
    const outputs = {};
    for (const library of Object.keys(LIBRARIES)) outputs[library] = await runLibrary(library, input);

    expect(outputs[subject]).toEqual(expectedWrongOutput);
    expect(Object.values(outputs).filter((output) => output === expected.valid).length).toBeGreaterThanOrEqual(2);
  },
);

test.each(fixedFixtures)("$id is fixed in the installed version", async ({ subject, case: input, expected }) => {
  expect(await runLibrary(subject, input)).toBe(expected.valid);
});

test.each(fixtures)("$id is exported in the official test suite format", ({ id, case: input, expected }) => {
  expect(readJson(`exports/${id}.suite.json`)).toMatchObject([
    { schema: input.schema, tests: [{ data: input.instance, valid: expected.valid }] },
  ]);
});
