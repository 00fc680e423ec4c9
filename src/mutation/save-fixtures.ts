/** Saves a small set of passing cases that kills every mutant that fuzzing killed and the fixtures missed. */

import { join } from "node:path";
import { annotateBigints } from "../core/bigints.ts";
import { computeDigest } from "../core/digest.ts";
import { countNodes } from "../core/json.ts";
import { toJsonLine } from "../core/json-text.ts";
import { toSlug } from "../core/slug.ts";
import { writeFileAtomically } from "../files/write.ts";
import { toDisplayPath, VERSION } from "../fixtures/finding.ts";
import { FIXTURE_FORMAT, FIXTURE_SET_EXTENSION, type Fixture, getSuiteDirectory } from "../fixtures/fixture.ts";
import { isKilledByFixture, type MutationRun } from "./mutation-run.ts";
import type { Kill, KillingCase } from "./tasks.ts";

/** A mutant is not tested against further candidates once this many candidates have killed it. */
const MAX_CANDIDATES_PER_MUTANT = 4;

export interface SavedFixtureSet {
  readonly file: string;
  readonly fixtures: number;
}

interface Candidate extends KillingCase {
  readonly kills: Set<number>;
}

/**
 * Repeatedly selects the item that kills the most uncovered mutants, preferring the smaller on ties, then removes
 * redundant items.
 */
function findGreedySetCover<Item extends { readonly kills: ReadonlySet<number> }>(
  items: readonly Item[],
  getSize: (item: Item) => number,
): Item[] {
  const uncovered = new Set(items.flatMap(({ kills }) => [...kills]));
  const bySize = items.toSorted((first, second) => getSize(first) - getSize(second));
  const selected: Item[] = [];
  while (uncovered.size > 0) {
    const gains = bySize.map(({ kills }) => [...kills].filter((mutant) => uncovered.has(mutant)).length);
    const best = bySize[gains.indexOf(Math.max(...gains))];
    for (const mutant of best.kills) uncovered.delete(mutant);
    selected.push(best);
  }
  for (const item of [...selected]) {
    const isKilledByOtherItem = (mutant: number): boolean =>
      selected.some((other) => other !== item && other.kills.has(mutant));
    if ([...item.kills].every(isKilledByOtherItem)) selected.splice(selected.indexOf(item), 1);
  }
  return selected;
}

async function collectCandidates(
  mutationRun: MutationRun,
  kills: readonly Kill[],
  onProgress: () => void,
): Promise<Candidate[]> {
  const { suite, tree, program } = mutationRun.target;
  const cheapMutants = kills.filter(({ isExpensive }) => !isExpensive).map(({ mutant }) => mutant);
  const candidates: Candidate[] = [];
  // A case that kills a rarely covered mutant is likely to kill commonly covered ones too.
  const getCoverageCount = ({ mutant }: Kill): number => mutationRun.mutantResults.get(mutant)?.coveringCaseCount ?? 0;
  const ordered = kills.toSorted(
    (a, b) => Number(a.isExpensive) - Number(b.isExpensive) || getCoverageCount(a) - getCoverageCount(b),
  );
  for (const kill of ordered) {
    const { mutant } = kill;
    if (candidates.some((candidate) => candidate.kills.has(mutant))) continue;
    if (kill.isExpensive && candidates.length > 0) {
      // This kill is too expensive to shrink, but an already shrunk candidate may reproduce it.
      const [repeatedKill] = (await mutationRun.testMutants(candidates, [mutant])).kills;
      const existing =
        repeatedKill && candidates.find(({ input }) => computeDigest(input) === computeDigest(repeatedKill.input));
      if (existing?.kills.add(mutant)) continue;
    }
    const killingCase = await mutationRun.runTask({ type: "shrink-kill", suite, tree, program, kill });
    const mutantsToTest = cheapMutants.filter(
      (id) => candidates.filter((candidate) => candidate.kills.has(id)).length < MAX_CANDIDATES_PER_MUTANT,
    );
    const otherKills = (await mutationRun.testMutants([killingCase], mutantsToTest)).kills;
    candidates.push({ ...killingCase, kills: new Set([mutant, ...otherKills.map((otherKill) => otherKill.mutant)]) });
    onProgress();
  }
  return candidates;
}

/**
 * Returns undefined if the fixtures already kill every killed mutant. The file name contains a content hash, so no set
 * is overwritten.
 */
export async function saveKillingCases(
  mutationRun: MutationRun,
  directory: string,
  seed: number,
  onProgress: () => void,
): Promise<SavedFixtureSet | undefined> {
  const { suite, subject, mutants } = mutationRun.target;
  const kills = [...mutationRun.mutantResults.values()].flatMap((result) =>
    result.kill && !isKilledByFixture(result) ? [result.kill] : [],
  );
  if (kills.length === 0) return undefined;
  const selected = findGreedySetCover(await collectCandidates(mutationRun, kills, onProgress), ({ input }) =>
    countNodes(input),
  );
  const fixtures = selected.map(({ input, expected, kills }): Omit<Fixture, "observed"> => {
    const uniquelyKilledMutant = [...kills].find(
      (mutant) => selected.filter((other) => other.kills.has(mutant)).length === 1,
    );
    const { mutator, file, location } = mutants[uniquelyKilledMutant as number];
    const sourceLocation = `${toDisplayPath(file)}:${location.start.line + 1}`;
    return {
      format: FIXTURE_FORMAT,
      id: `mutant-${computeDigest([suite, subject, input], 8)}`,
      suite,
      subject,
      kind: "mutant",
      signature: "",
      explanation: `Kills the ${mutator} mutant at ${sourceLocation}, and possibly others.`,
      case: input,
      expected,
      found: { seed, versions: { quarrel: VERSION } },
    };
  });
  const name = `${toSlug(subject, 24)}-mutants-${computeDigest(fixtures, 8)}${FIXTURE_SET_EXTENSION}`;
  const file = join(getSuiteDirectory(directory, suite), name);
  writeFileAtomically(file, fixtures.map((fixture) => `${toJsonLine(annotateBigints(fixture))}\n`).join(""));
  return { file: toDisplayPath(file), fixtures: fixtures.length };
}
