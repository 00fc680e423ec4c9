import { expect, test } from "vitest";
import { FORMATS } from "../../../oracles/json-schema/formats.ts";
import { fuzz } from "../../../src/index.ts";
import createValidatorsSuite from "../../../src/suites/validators/suite.ts";
import { createBuggyValidator } from "../../support/buggy-schema-validators.ts";
import { createProject } from "../../support/cli.ts";

const validateWithoutFormats = createBuggyValidator(() => undefined);

function createFormatValidator(overrides) {
  return (input) => {
    if (!input.assertFormats || typeof input.instance !== "string") return validateWithoutFormats(input);
    const matchesFormat = overrides[input.schema.format] ?? FORMATS.get(input.schema.format);
    return validateWithoutFormats(input) && (matchesFormat?.(input.instance) ?? true);
  };
}

async function findFormatBugs(overrides) {
  const suite = createValidatorsSuite({ settings: { validators: { assertFormats: true } } });
  const subjects = { validator: createFormatValidator(overrides) };
  const { findings } = await fuzz(
    { ...suite, name: "formats" },
    { subjects, runs: 3000, seed: 1, fixtures: createProject() },
  );
  return findings.map((finding) => finding.case.schema.format).sort();
}

test("a validator that accepts invalid dates and durations has one finding for each", async () => {
  const date = (value) => /^\d{4}-\d\d-\d\d$/.test(value);
  expect(await findFormatBugs({ date, duration: (value) => value.startsWith("P") })).toEqual(["date", "duration"]);
});

test("a validator that asserts every format has no finding", async () => {
  expect(await findFormatBugs({})).toEqual([]);
});
