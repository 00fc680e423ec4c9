/** Runs cases on the surviving mutants. */
import { getHeapStatistics } from "node:v8";
import type { Json } from "../../core/json.ts";
import type { TestCase } from "../../engine/harness.ts";
import type { Kill, MutantCoverage, TestMutantsResult, TestMutantsTask } from "../tasks.ts";
import { screenMutants } from "./group-testing.ts";
import type { MutantRunner, PassingCase } from "./mutant-runner.ts";

/**
 * The minimum batch size for group testing. The first, smaller batches kill most mutants, which makes it inefficient.
 */
const GROUPED_CASES_MIN = 32;
/** ES modules cannot be unloaded, so a worker is replaced when it has used this fraction of its heap. */
const HEAP_FRACTION_MAX = 0.4;

function isHeapFull(): boolean {
  const { used_heap_size: usedSize, heap_size_limit: limit } = getHeapStatistics();
  return usedSize > HEAP_FRACTION_MAX * limit;
}

export async function testMutants(
  runner: MutantRunner,
  testCases: readonly TestCase[],
  task: TestMutantsTask,
): Promise<TestMutantsResult> {
  const baseline = await runner.runBaseline(testCases);
  // Replacing the worker frees nothing if the unmutated code alone fills the heap.
  const canFreeMemory = runner.instanceCount > 1 || !isHeapFull();
  const startMs = performance.now();
  const kills: Kill[] = [];
  const coverage: MutantCoverage[] = [];
  // Explicit cases skip group testing, so that the kills by fixtures are exact.
  const canGroup = "seed" in task.cases && testCases.length >= GROUPED_CASES_MIN;
  const candidateCases = await screenMutants(runner, canGroup ? task.mutants : [], baseline);

  // Mutants are in source order, and the case that killed the previous mutant is the most likely to kill the next.
  const lastKills = new Map<Json, number>();
  const getLastKill = ({ testCase }: PassingCase): number => lastKills.get(testCase.input) ?? -1;
  let needsRestart = false;
  for (const mutant of task.mutants) {
    if (needsRestart || kills.at(-1)?.isExpensive || Date.now() > (task.deadline ?? Infinity)) break;
    const { instanceCount } = runner;
    const coveringCases = runner.getCoveringCases(mutant, baseline);
    const cases = candidateCases.get(mutant) ?? coveringCases;
    const kill = await runner.testMutant(
      mutant,
      cases.toSorted((left, right) => getLastKill(right) - getLastKill(left)),
    );
    if (kill) lastKills.set(kill.input, kills.push(kill));
    coverage.push({ mutant, caseCount: coveringCases.length, isStatic: runner.isStaticMutant(mutant) });
    needsRestart = runner.instanceCount > instanceCount && canFreeMemory && isHeapFull();
  }
  return {
    passedCount: baseline.passingCases.length,
    failures: baseline.failures,
    kills,
    coverage,
    untestedMutants: task.mutants.slice(coverage.length),
    needsRestart,
    mutantMs: performance.now() - startMs,
    unloadedFiles: [...runner.unloadedFiles],
  };
}
