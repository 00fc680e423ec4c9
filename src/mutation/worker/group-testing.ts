/**
 * Group testing of mutants. Surviving mutants pass nearly every case, so many are activated at once. If a case passes,
 * it kills none of the mutants that it executed; if it fails, the group is bisected. The remaining pairs of mutant and
 * case are tested individually.
 */
import { Random } from "../../core/random.ts";
import { isExpensiveExecution } from "./mutant-executor.ts";
import type { Baseline, MutantGroup, MutantRunner, PassingCase } from "./mutant-runner.ts";

/** Returns the cases that may kill each groupable mutant. Returns an empty map if a group times out or crashes. */
export async function screenMutants(
  runner: MutantRunner,
  mutants: readonly number[],
  baseline: Baseline,
): Promise<Map<number, PassingCase[]>> {
  const candidateCases = new Map(
    mutants.filter((mutant) => runner.canGroupMutant(mutant)).map((mutant) => [mutant, [] as PassingCase[]]),
  );
  const mutantsByCase = new Map(baseline.passingCases.map((passingCase) => [passingCase, [] as number[]]));
  for (const mutant of candidateCases.keys()) {
    for (const passingCase of runner.getCoveringCases(mutant, baseline)) mutantsByCase.get(passingCase)?.push(mutant);
  }

  let groups: MutantGroup[] = [];
  const enqueueGroup = (passingCase: PassingCase, members: readonly number[]): void => {
    if (members.length === 1) candidateCases.get(members[0])?.push(passingCase);
    else if (members.length > 1) groups.push({ passingCase, mutants: members });
  };
  // Two mutants can mask each other, so the mutants are split into two new random groups for each case.
  const random = new Random(mutantsByCase.size, candidateCases.size);
  const bisectGroup = (passingCase: PassingCase, members: readonly number[]): void => {
    enqueueGroup(passingCase, members.slice(0, members.length >> 1));
    enqueueGroup(passingCase, members.slice(members.length >> 1));
  };
  for (const [passingCase, members] of mutantsByCase) bisectGroup(passingCase, random.shuffleItems(members));
  while (groups.length > 0) {
    const results = await runner.callGroups(groups);
    const completedGroups = groups.slice(0, results.length);
    groups = groups.slice(results.length);
    for (const [index, { passingCase, mutants: members }] of completedGroups.entries()) {
      const { execution, hitMutants } = results[index];
      if (isExpensiveExecution(execution)) return new Map();
      if (hitMutants.length === 0) {
        for (const mutant of members) enqueueGroup(passingCase, [mutant]);
        continue;
      }
      enqueueGroup(
        passingCase,
        members.filter((mutant) => !hitMutants.includes(mutant)),
      );
      if (await runner.evaluateExecution(passingCase, execution)) bisectGroup(passingCase, hitMutants);
    }
  }
  return candidateCases;
}
