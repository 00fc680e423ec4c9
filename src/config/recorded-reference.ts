/** Replaces a suite that was defined on the command line, so that its fixtures replay without its schema and oracle. */
import { stringifyJson } from "../core/json-text.ts";
import { decodeValue } from "../core/value-codec.ts";
import { type Fixture, readFixtures } from "../fixtures/fixture.ts";
import type { SuiteDefinition } from "../suites/define.ts";

/**
 * Matches the placeholders in a fixture's expected output. They represent a reference that returned no output, a value
 * that has no encoding, or a non-JSON value in a fixture of release 0.1.0.
 */
const INEXACT_OUTPUT_PATTERN =
  /^\{"(?:refusal|hang|crash|malformed)":|"(?:NaN|-?Infinity|\[[a-z]+(?: \w+)?\])"|…|\{"(?:Date|Map|Set|RegExp|Error|ArrayBuffer|\w+Array)":/;

export function isSelfContainedFixture({ comparison, expected, kind }: Fixture): boolean {
  // A `wrong-status` fixture is not self-contained, because `expected` does not include the HTTP status.
  return comparison === "exact" && kind !== "wrong-status" && !INEXACT_OUTPUT_PATTERN.test(stringifyJson(expected));
}

/** Returns a reference that returns each fixture's expected output, and throws for any other case. */
export function createRecordedReference(suite: string, files: readonly string[]): SuiteDefinition["reference"] {
  const fixtures = files
    .flatMap(readFixtures)
    .filter(({ fixture }) => fixture.suite === suite && isSelfContainedFixture(fixture));
  if (fixtures.length === 0) return undefined;
  const outputs = new Map(fixtures.map(({ fixture }) => [stringifyJson(fixture.case), fixture.expected]));
  return (input) => {
    const output = outputs.get(stringifyJson(input));
    if (output === undefined) throw new Error("No fixture has this case.");
    return decodeValue(output);
  };
}
