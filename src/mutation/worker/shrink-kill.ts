import type { Json } from "../../core/json.ts";
import { TestCase } from "../../engine/harness.ts";
import { createShrinkView } from "../../engine/triage/shrink.ts";
import { minimizeValue } from "../../shrink/minimize.ts";
import type { Kill, KillingCase } from "../tasks.ts";
import type { Baseline, MutantRunner } from "./mutant-runner.ts";

/** The budget for shrinking one case. A subject that takes more steps per call gets fewer evaluations. */
const SHRINK_BUDGET = { steps: 1_000_000, minEvaluations: 60, maxEvaluations: 1500 };

/** Returns the simplest case that the unmutated code passes and the mutant fails, with any failure kind. */
export async function shrinkKill(runner: MutantRunner, kill: Kill): Promise<KillingCase> {
  const { suite } = runner.harness;
  const runBaseline = (input: Json): Promise<Baseline> => runner.runBaseline([new TestCase(suite, input)]);
  const view = kill.isExpensive ? undefined : createShrinkView(suite, kill);
  let shouldStop = runner.attempt.crashRecords.length > 0;
  async function getSignature(value: Json): Promise<string | undefined> {
    const input = view?.toCase(value);
    if (input === undefined) return undefined;
    const repeatedKill = await runner.testMutant(
      kill.mutant,
      runner.getCoveringCases(kill.mutant, await runBaseline(input)),
    );
    shouldStop ||= repeatedKill?.isExpensive === true;
    return repeatedKill && !repeatedKill.isExpensive ? "kills" : undefined;
  }
  let { input } = kill;
  if (view && !shouldStop && (await getSignature(view.start))) {
    const steps = (await runBaseline(input)).passingCases[0]?.stepCount ?? 0;
    const evaluationsMax = Math.min(
      SHRINK_BUDGET.maxEvaluations,
      SHRINK_BUDGET.minEvaluations + SHRINK_BUDGET.steps / steps,
    );
    const options = { ...view.options, evaluationsMax, isOver: () => shouldStop };
    input = view.toCase((await minimizeValue(view.start, getSignature, options)).smallest) as Json;
  }
  const [passingCase] = (await runBaseline(input)).passingCases;
  return {
    input,
    expected: suite.oracle.serializeExpected((passingCase?.testCase ?? new TestCase(suite, input)).expected),
  };
}
