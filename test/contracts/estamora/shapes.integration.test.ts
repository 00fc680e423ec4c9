import { expect, test } from "vitest";
import { createSchemaGenerator } from "../../../generators/schema/generator.ts";
import { isValid } from "../../../oracles/json-schema/validate.ts";
import { BUNDLE_FILES, validateManifest } from "../../../src/contracts/estamora/profile-shape.ts";
import { validateAssertionSet, validateVectorShape } from "../../../src/contracts/estamora/vector-shape.ts";
import { Random } from "../../../src/core/random.ts";
import { loadSchema } from "../../../src/files/schema-file.ts";
import { resolveSharedPath } from "../../support/shared.ts";

/**
 * Boundary schedules start with the simple limits. The longest has about 1,700 entries, so SHAPE_CASES=2500 covers all
 * of them.
 */
const CASE_COUNT = Number(process.env.SHAPE_CASES ?? 200);

test.each([
  ["vector", validateVectorShape],
  ["assertion", validateAssertionSet],
  ["profile", validateManifest],
  ["invariant", BUNDLE_FILES.invariants.shape],
  ["failure", BUNDLE_FILES.failures.shape],
])("the validator accepts exactly the documents that the published %s schema accepts", (name, validateDocument) => {
  const schema = loadSchema(resolveSharedPath(`corpora/estamora/schema/${name}.schema.json`));
  const generator = createSchemaGenerator(schema);
  for (const mode of ["boundary", "invalid"]) {
    const generateCase = generator.createBatch({ random: new Random(1), firstIndex: 0, mode });
    const disagreements = Array.from({ length: CASE_COUNT }, generateCase).filter(
      ({ case: document }) => isValid(schema, document) !== (validateDocument(document) === undefined),
    );
    expect(disagreements).toEqual([]);
  }
});
