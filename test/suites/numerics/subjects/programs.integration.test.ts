import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { ExternalSubject } from "../../../../src/core/subject.ts";
import { createProgramEntries } from "../../../../src/suites/numerics/subjects/programs.ts";
import { createTimeoutPolicy } from "../../../support/external-subjects.ts";

const createRequest = (operation: string, inputs: object) => ({
  schema: "szl.numerics.request/v1",
  request_id: "a",
  operation,
  inputs,
  tolerance: { absolute: 0, relative: 0 },
});
const createSolveRequest = (matrix: number[][], rhs: number[]) => createRequest("MATRIX_SOLVE", { matrix, rhs });

describe.each(createProgramEntries({}))("$name", (entry) => {
  let subject: ExternalSubject<unknown>;
  beforeAll(async () => {
    subject = await entry.load();
  });
  afterAll(() => subject[Symbol.asyncDispose]());
  const callSubject = async (request: unknown) => (await subject.executeBatch([request], createTimeoutPolicy()))[0];

  test("is installed, reports its version and is not a default subject", () => {
    expect([entry.getUnavailableReason?.(), entry.isDefault]).toEqual([undefined, false]);
    expect(subject.versions[entry.name.split("/")[0]]).toMatch(/^\d+\.\d+/);
  });

  // biome-ignore format: keep each matrix literal on one line
  test.each([
    [createSolveRequest([[2, 1], [0, 4]], [4, 8]), [1, 2]],
    [createRequest("VALIDATE_REFERENCE_VECTOR", { matrix: [[2]], rhs: [1], expected: [7] }), [0.5]],
    [createRequest("SYMMETRIC_EIGENVALUES", { matrix: [[3, 0], [0, -1]] }), [-1, 3]],
  ])("returns a conforming response for $operation", async (request, values) => {
    const envelope = { schema: "szl.numerics.engine-response/v1", state: "RESULT", substrate_evidence: "UNKNOWN" };
    expect(await callSubject(request)).toEqual({ status: "returned", output: { ...envelope, operation: request.operation, values } });
  });

  test("returns real eigenvalues for a nearly symmetric matrix", async () => {
    // biome-ignore format: keep each matrix literal on one line
    const { output } = await callSubject(createRequest("SYMMETRIC_EIGENVALUES", { matrix: [[1, 1e-13], [-1e-13, 1]] }));
    expect(output.values).toEqual([expect.closeTo(1, 11), expect.closeTo(1, 11)]);
  });

  test("rejects a singular matrix and an out-of-range result with different causes", async () => {
    // biome-ignore format: keep each matrix literal on one line
    const [singular, outOfRange] = [await callSubject(createSolveRequest([[1, 2], [2, 4]], [1, 1])), await callSubject(createSolveRequest([[0.5]], [1e12]))];
    expect([singular.status, outOfRange.status]).toEqual(["threw", "threw"]);
    expect(singular.error.cause).not.toBe(outOfRange.error.cause);
  });

  if (entry.name !== "octave/json") {
    test.each([-0, 5e-324, 0.1 + 0.2, 999999999999.9999])("round-trips %s unchanged", async (value) => {
      expect((await callSubject(createSolveRequest([[1]], [value]))).output.values).toEqual([value]);
    });
  }
});
