import { expect, test } from "vitest";
import { readFixture, writeFixture } from "../../../src/fixtures/fixture.ts";
import createValidatorsSuite from "../../../src/suites/validators/suite.ts";
import { createBuggyValidator } from "../../support/buggy-schema-validators.ts";
import { createProject } from "../../support/cli.ts";
import { fuzzFunction } from "../../support/planted-bugs.ts";

const suite = createValidatorsSuite({});

/** Accepts the finding on `acceptedCase` with the members `scope`, and returns a function that lists new findings. */
async function acceptCase(mutateNode, acceptedCase, scope) {
  const fixtures = createProject();
  const subject = createBuggyValidator(mutateNode);
  async function listNewFindings(input) {
    const generator = { createBatch: () => () => ({ case: input, valid: true }) };
    const { findings } = await fuzzFunction({ ...suite, generator }, subject, 1, { fixtures });
    return findings.filter(({ accepted }) => !accepted);
  }
  const [finding] = await listNewFindings(acceptedCase);
  const { file, fixture } = readFixture(finding.fixture);
  writeFixture({ file, fixture: { ...fixture, ...scope, accepted: { reason: "known" } } });
  return listNewFindings;
}

test("a failure outside the condition of an acceptance is new, and is not shrunk into the condition", async () => {
  const condition = [{ path: "/schema/**/maximum", oneOf: [0] }];
  const listNewFindings = await acceptCase(
    () => ({ maximum: undefined }),
    { schema: { maximum: 0 }, instance: 1 },
    { condition },
  );

  expect(await listNewFindings({ schema: { items: { maximum: 0 } }, instance: [7] })).toEqual([]);
  expect(await listNewFindings({ schema: { items: { maximum: 5 } }, instance: [7] })).toMatchObject([
    { case: { schema: { maximum: expect.toSatisfy((maximum) => maximum !== 0) } } },
  ]);
});

test("a signature pattern covers the other causes that it matches", async () => {
  const ignoreLimits = () => ({ maximum: undefined, minimum: undefined, maxItems: undefined });
  const scope = { signaturePattern: "(max|min)imum$" };
  const listNewFindings = await acceptCase(ignoreLimits, { schema: { maximum: 0 }, instance: 1 }, scope);

  expect(await listNewFindings({ schema: { minimum: 2 }, instance: 1 })).toEqual([]);
  expect(await listNewFindings({ schema: { maxItems: 0 }, instance: [1] })).toMatchObject([
    { signature: "wrong-value | maxItems" },
  ]);
});
