/** Tests the vector runner against an independent model of its rules, scenarios, checks and verdicts. */
import { createRunnerInputGenerator } from "../../../generators/estamora/runner/index.ts";
import { type RunnerExpectation, runnerOracle } from "../../../oracles/estamora/runner/oracle.ts";
import {
  applyEdits,
  type RunnerCase,
  type RunnerInput,
  validateRunnerInput,
} from "../../contracts/estamora/runner-case.ts";
import { UsageError } from "../../core/errors.ts";
import type { CaseGenerator } from "../../core/generator.ts";
import { getValueAt, isArray, parsePointer } from "../../core/json.ts";
import type { Suite } from "../../core/suite.ts";
import { defineSuite } from "../define.ts";
import { executeRunnerCase } from "./execute.ts";

const REMOVABLE_ARRAYS = [
  ...["expected/state_assertions", "assertions", "expected/invariants", "fixtures/allowances"],
  ...["expected/events/forbidden", "expected/events/required"],
];

/** Removes an edit, a vector or an expectation. */
function* removeElements(runnerInput: RunnerInput): Iterable<RunnerInput> {
  const arrayPointers = runnerInput.vectors.flatMap((_, index) =>
    REMOVABLE_ARRAYS.map((path) => `/vectors/${index}/${path}`),
  );
  for (const pointer of ["/profile", "/transcript", "/vectors", ...arrayPointers]) {
    const items = getValueAt(runnerInput, parsePointer(pointer));
    if (!isArray(items) || items.length === 0) continue;
    yield applyEdits(runnerInput, [arrayPointers.includes(pointer) ? [pointer, []] : [pointer]]) as RunnerInput;
    for (const index of items.keys()) yield applyEdits(runnerInput, [[`${pointer}/${index}`]]) as RunnerInput;
  }
}

const generator: CaseGenerator<RunnerCase> = {
  createBatch({ random, firstIndex, mode = "valid" }) {
    if (mode !== "valid") throw new UsageError(`Suite runner has no ${mode} cases.`);
    const generateInput = createRunnerInputGenerator(random, firstIndex);
    return () => ({ case: generateInput(), valid: true });
  },
};

export default function createRunnerSuite(): Suite<RunnerCase, RunnerExpectation> {
  return defineSuite<RunnerCase, RunnerExpectation>({
    name: "runner",
    summary: "Mutated vectors, profiles and transcripts, against a model of the vector runner",
    generator,
    subjects: [
      {
        name: "quarrel/runner",
        summary: "Quarrel's built-in vector runner",
        isDefault: true,
        load: async () => ({ run: executeRunnerCase }),
      },
    ],
    validateCase: (value) => validateRunnerInput(value),
    shrinking: { passes: [removeElements] },
    oracle: runnerOracle,
  });
}
