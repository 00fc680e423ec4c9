/**
 * Generalizes a minimal failing case into a condition by experiment, as Hypothesis's explain phase and DDSET do. It
 * needs only verdicts, so it works on programs and services, and on outputs that are a single boolean.
 */
import { type Clause, type Condition, compileConstraints, satisfiesCondition } from "../../core/condition.ts";
import {
  getValueAt,
  isArray,
  isObject,
  type Json,
  type JsonNode,
  listNodes,
  type Path,
  replaceValueAt,
} from "../../core/json.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { Random } from "../../core/random.ts";
import { inferNumberRange } from "./number-range.ts";
import { inferStringPatterns } from "./string-patterns.ts";
import type { GeneralizationOptions, Leaf, Trial } from "./trial.ts";
import { isContainer, type ValueProfile } from "./value-profile.ts";

/** A leaf is irrelevant to a failure if at least this fraction of its alternative values also fails. */
const IRRELEVANT_SHARE_MIN = 0.7;
const LEAVES_MAX = 32;
/** The number of leaves that are varied per path pattern, because the items of a long array behave similarly. */
const LEAVES_PER_PATTERN = 4;

/** The number of experiments. A trial that hangs or crashes costs as much as thousands of others. */
const EFFORT = {
  cheap: { valuesPerLeaf: 14, rounds: 10, trialsPerRound: 48 },
  expensive: { valuesPerLeaf: 4, rounds: 1, trialsPerRound: 12 },
};

export interface Generalization {
  readonly condition: Condition;
  /** The variations of the case that fail in the same way and satisfy `condition`. */
  readonly failingTrials: readonly Trial[];
}

function isReferenceDetail(path: Path): boolean {
  return path.includes("$ResultOf") || (path.at(-2) === "$Result" && path.at(-1) === 0) || path.at(-1) === "$Result";
}

function selectLeaves(nodes: readonly JsonNode[], profile: ValueProfile): Leaf[] {
  const leaves = nodes
    .filter(({ value }) => !isContainer(value))
    .map(({ path, value }) => ({
      path,
      value,
      pattern: profile.getPattern(path),
      profile: profile.getDescendant(path),
    }));
  const groups = Map.groupBy(leaves, ({ pattern }) => pattern);
  return [...groups.values()].flatMap((group) => group.slice(0, LEAVES_PER_PATTERN)).slice(0, LEAVES_MAX);
}

function listNearbyValues(value: Json): Json[] {
  if (typeof value === "number") return [value + 1, value - 1, value * 2, value + 2, value * 3, value * 10, -value];
  if (typeof value === "bigint") return [value + 1n, value - 1n, value * 2n];
  if (typeof value === "string") return [`${value}a`, `a${value}`];
  return typeof value === "boolean" ? [!value] : [];
}

/**
 * Returns up to `count` other values for a leaf: the two adjacent values, then alternately sampled and nearby values.
 */
function listReplacements({ value, profile }: Leaf, count: number, random: Random): Json[] {
  const nearby = listNearbyValues(value).filter((other) => typeof other !== "number" || Number.isFinite(other));
  const sampled = random.shuffleItems([...profile.scalars]);
  const values =
    profile.isCategorical && typeof value === "string"
      ? sampled
      : [...nearby.slice(0, 2), ...sampled.slice(0, count - 7), ...sampled.slice(0, 2), ...nearby];
  return [...new Set(values)].filter((other) => other !== value).slice(0, count);
}

/** Returns a variation of `input` in one or more of `leaves`. Some edits preserve equalities and differences. */
function varyLeaves(input: Json, leaves: readonly Leaf[], random: Random): Json {
  const getValue = (leaf: Leaf): Json => getValueAt(input, leaf.path) as Json;
  const pickValue = (leaf: Leaf): Json =>
    random.pickItem(random.nextBoolean(0.3) ? listNearbyValues(getValue(leaf)) : leaf.profile.scalars) ??
    getValue(leaf);
  const setValues = (targets: readonly Leaf[], createValue: (leaf: Leaf) => Json): Json =>
    targets.reduce((result, leaf) => replaceValueAt(result, leaf.path, createValue(leaf)), input);
  const first = random.pickItem(leaves);
  const [oldValue, newValue] = [getValue(first), pickValue(first)];
  const move = random.nextIntBelow(4);
  if (move === 0)
    return setValues(
      leaves.filter((leaf) => getValue(leaf) === oldValue),
      () => newValue,
    );
  if (move === 1 && typeof oldValue === "number" && typeof newValue === "number") {
    const numbers = leaves.filter((leaf) => typeof getValue(leaf) === "number");
    return setValues(random.pickSubset(numbers), (leaf) => (getValue(leaf) as number) + newValue - oldValue);
  }
  return setValues(move === 2 ? [first] : [first, random.pickItem(leaves)], pickValue);
}

/**
 * Runs a random walk over the failing cases near `input`. Only `leaves`, the relevant leaves, are varied: varying
 * others could trigger a second bug, which would make the first bug's condition appear irrelevant.
 */
async function walkFailingCases(
  input: Json,
  leaves: readonly Leaf[],
  options: GeneralizationOptions,
  random: Random,
): Promise<Trial[]> {
  const { rounds, trialsPerRound } = options.isExpensive ? EFFORT.expensive : EFFORT.cheap;
  const failingInputs = [input];
  const trials: Trial[] = [];
  for (let round = 0; round < rounds && leaves.length > 0; round++) {
    const inputs = Array.from({ length: trialsPerRound }, () =>
      varyLeaves(random.pickItem(failingInputs), leaves, random),
    );
    for (const trial of await options.runTrials(inputs)) {
      trials.push(trial);
      if (trial.outcome === "same") failingInputs.push(trial.input);
    }
  }
  return trials;
}

function listValues({ path }: Leaf, trials: readonly Trial[]): Set<Json> {
  return new Set(trials.map(({ input }) => getValueAt(input, path) as Json));
}

function inferEqualities(leaves: readonly Leaf[], failing: readonly Trial[]): [Leaf, Leaf][] {
  return leaves.flatMap((leaf, index) => {
    const isAlwaysEqualLeaf = (other: Leaf): boolean =>
      failing.every(({ input }) => getValueAt(input, leaf.path) === getValueAt(input, other.path));
    const other = listValues(leaf, failing).size > 1 ? leaves.slice(index + 1).find(isAlwaysEqualLeaf) : undefined;
    return other ? [[leaf, other]] : [];
  });
}

/** Returns the trials that equal a failing trial except in `leaf`, so that a pass is due to the value of `leaf`. */
function selectControlledTrials(leaf: Leaf, leaves: readonly Leaf[], trials: readonly Trial[]): Trial[] {
  const otherLeaves = leaves.filter((other) => other !== leaf);
  const groups = Map.groupBy(trials, ({ input }) => otherLeaves.map(({ path }) => getValueAt(input, path)).join("\0"));
  return [...groups.values()].filter((group) => group.some(({ outcome }) => outcome === "same")).flat();
}

/** Returns the constraint on one relevant leaf, or undefined if it is relevant only in relation to other leaves. */
async function inferConstraint(
  input: Json,
  leaf: Leaf,
  trials: readonly Trial[],
  options: GeneralizationOptions,
): Promise<Omit<Clause, "path"> | undefined> {
  const { value, profile } = leaf;
  if (typeof value === "number" || typeof value === "bigint") return inferNumberRange(leaf, trials, options.runTrials);
  const tried = listValues(leaf, trials);
  const failing = listValues(
    leaf,
    trials.filter(({ outcome }) => outcome === "same"),
  );
  if (typeof value === "string" && value !== "" && !profile.isCategorical) {
    const contains = await inferStringPatterns(input, leaf, options);
    // In a formatted string, such as a date, few single characters can be varied, so the inferred patterns are
    // meaningless.
    const matchCount = contains ? [...failing].filter(compileConstraints({ path: "", contains })).length : 0;
    return 2 * matchCount >= failing.size ? { contains } : undefined;
  }
  if (failing.size >= IRRELEVANT_SHARE_MIN * tried.size) return undefined;
  // If a minority of the values fail, each may be a separate bug, as with two operators. A majority is one bug.
  if (2 * failing.size < tried.size) return { oneOf: [value] };
  return profile.isCategorical ? { oneOf: [...failing].sort() } : undefined;
}

/** Returns the clauses for the lists and optional keys that shrinking could not remove. */
async function inferStructure(
  input: Json,
  nodes: readonly JsonNode[],
  { profile, runTrials }: GeneralizationOptions,
): Promise<Clause[]> {
  const clauses: Clause[] = [];
  for (const { path, value } of nodes) {
    const pattern = profile.getPattern(path);
    if (isArray(value) && value.length > 0) {
      const shortenedInputs = [value.slice(1), value.slice(0, -1)].map((items) => replaceValueAt(input, path, items));
      // A length that the schema requires, such as a number of arguments, is unrelated to the bug and adds no clause.
      if ((await runTrials(shortenedInputs)).length > 0) clauses.push({ path: pattern, minItems: value.length });
    }
    for (const key of isObject(value) ? Object.keys(value) : []) {
      const parent = profile.getDescendant(path);
      if (parent.values.every((sample) => isObject(sample) && Object.hasOwn(sample, key))) continue;
      const isData = parent.generalizeSegment(key) !== key;
      const { [key]: child, ...rest } = value as Record<string, Json>;
      // A key that the suite requires adds no clause, because its presence is unrelated to the bug.
      if ((await runTrials([replaceValueAt(input, path, rest)])).length === 0) continue;
      const [renamed] = isData ? await runTrials([replaceValueAt(input, path, { ...rest, [`${key}x`]: child })]) : [];
      const keyPattern = `${pattern}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;
      clauses.push({ path: renamed?.outcome === "pass" ? keyPattern : profile.getPattern([...path, key]) });
    }
  }
  // A clause that every sampled case satisfies only repeats the schema.
  return clauses.filter((clause) => !profile.values.every((sample) => satisfiesCondition([clause], sample)));
}

/** Returns a clause for each empty container whose every non-empty replacement passes. */
async function inferEmptiness(
  input: Json,
  nodes: readonly JsonNode[],
  { profile, runTrials }: GeneralizationOptions,
): Promise<Clause[]> {
  const isEmptyContainer = (value: Json): boolean => isContainer(value) && Object.keys(value).length === 0;
  const clauses: Clause[] = [];
  for (const { path, value } of nodes.filter((node) => isEmptyContainer(node.value))) {
    const others = profile
      .getDescendant(path)
      .values.filter((other) => !isEmptyContainer(other))
      .slice(0, EFFORT.cheap.valuesPerLeaf);
    const trials = await runTrials(others.map((other) => replaceValueAt(input, path, other)));
    if (trials.length > 0 && trials.every(({ outcome }) => outcome !== "same")) {
      clauses.push({ path: profile.getPattern(path), oneOf: [value] });
    }
  }
  return clauses;
}

/** Returns true if `clause` only states that a node exists, which a clause on that node or below it implies. */
function isImpliedClause(clause: Clause, clauses: readonly Clause[]): boolean {
  const isExistence = Object.keys(clause).length === 1 || clause.minItems === 1;
  const isStrongerClause = (other: Clause): boolean =>
    other.path.startsWith(`${clause.path}/`) ||
    other.equals === clause.path ||
    (other.path === clause.path && Object.keys(other).length > Object.keys(clause).length);
  return isExistence && clauses.some(isStrongerClause);
}

/** Returns the condition under which cases fail as the minimal case `input` does. */
export async function generalizeFailure(input: Json, options: GeneralizationOptions): Promise<Generalization> {
  const { valuesPerLeaf } = options.isExpensive ? EFFORT.expensive : EFFORT.cheap;
  const random = new Random(0);
  // The index in a reference to an earlier call depends on the other calls of the sequence, not on the bug.
  const nodes = listNodes(input).filter(({ path }) => !isReferenceDetail(path));
  const sweeps = new Map<Leaf, Trial[]>();
  for (const leaf of selectLeaves(nodes, options.profile)) {
    const replacements = listReplacements(leaf, valuesPerLeaf, random);
    sweeps.set(leaf, await options.runTrials(replacements.map((value) => replaceValueAt(input, leaf.path, value))));
  }
  const relevantLeaves = [...sweeps].flatMap(([leaf, trials]) =>
    trials.some(({ outcome }) => outcome !== "same") ? leaf : [],
  );
  const trials: Trial[] = [
    { input, outcome: "same" },
    ...relevantLeaves.flatMap((leaf) => sweeps.get(leaf) ?? []),
    ...(await walkFailingCases(input, relevantLeaves, options, random)),
  ];

  const equalities = inferEqualities(
    relevantLeaves,
    trials.filter(({ outcome }) => outcome === "same"),
  );
  const clauses: Clause[] = equalities.map(([first, second]) => ({ path: first.pattern, equals: second.pattern }));
  for (const [leaf, sweep] of sweeps) {
    // A discriminator cannot be varied independently, but it is constrained because it selects the variant that fails.
    if (sweep.length === 0 && leaf.profile.isCategorical && leaf.profile.scalars.length > 1) {
      clauses.push({ path: leaf.pattern, oneOf: [leaf.value] });
    } else if (relevantLeaves.includes(leaf) && !equalities.flat().includes(leaf)) {
      const constraint = await inferConstraint(
        input,
        leaf,
        selectControlledTrials(leaf, relevantLeaves, trials),
        options,
      );
      if (constraint) clauses.push({ path: leaf.pattern, ...constraint });
    }
  }
  clauses.push(...(await inferStructure(input, nodes.slice(0, 4 * LEAVES_MAX), options)));
  if (clauses.length === 0) clauses.push(...(await inferEmptiness(input, nodes, options)));

  const distinctClauses = [...new Map(clauses.map((clause) => [stringifyJson(clause), clause])).values()];
  const condition = distinctClauses.filter(
    (clause) => !isImpliedClause(clause, distinctClauses) && satisfiesCondition([clause], input),
  );
  const failingTrials = [...new Set([...trials, ...[...sweeps.values()].flat()])].filter(
    (trial) => trial.outcome === "same" && satisfiesCondition(condition, trial.input),
  );
  return { condition, failingTrials };
}
