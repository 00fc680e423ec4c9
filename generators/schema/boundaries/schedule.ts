/** Enumerates and schedules the boundaries of a schema. */
import { interpretSchema } from "../../../oracles/json-schema/compile.ts";
import type { SchemaNode } from "../../../oracles/json-schema/node.ts";
import { isValid } from "../../../oracles/json-schema/validate.ts";
import type { Random } from "../../../src/core/random.ts";
import { satisfiesRule } from "../logic/evaluate.ts";
import { negateRule } from "../logic/rule.ts";
import { getKeywordRules, getRule } from "../logic/translate.ts";
import type { Planner } from "../plan.ts";
import { CoverageGoal, type RootSchema } from "./coverage-goal.ts";
import { getBoundaryTargets } from "./keyword-targets.ts";
import { SchemaLocation } from "./schema-location.ts";
import { createViolatingTarget } from "./target.ts";

/** Marks a subschema whose keywords only guide generation, and are not limits of the code under test. */
export const NO_BOUNDARIES_KEYWORD = "x-no-boundaries";
/**
 * Every subschema is visited at its first location. Shared and recursive subschemas are visited at further locations,
 * breadth first, until there are this many goals.
 */
const MAX_GOALS_WITH_REPEATS = 3000;
/** Maximum number of times that a recursive subschema is visited on one path. */
const MAX_RECURSION_DEPTH = 3;
/** After the first pass, the relative probability of a goal whose rule cannot be violated in isolation. */
const IMPLIED_GOAL_PROBABILITY = 0.1;
/** Upper bound on checked goals times total goals, because the cost of one check grows with the goal count. */
const MAX_LISTING_COST = 2e6;
const MAX_PICK_ATTEMPTS = 50;

function createRootSchema(root: SchemaNode): RootSchema {
  const rule = getRule(root);
  let lenient: SchemaNode | undefined;
  return {
    rule,
    isInvalid(value) {
      lenient ??= interpretSchema(root, "lenient");
      return !satisfiesRule(rule, value) && (lenient === root || !isValid(lenient, value));
    },
  };
}

/** Returns all goals of `root`: primary cases at first locations first, variations at repeated locations last. */
export function collectGoals(planner: Planner, root: SchemaNode): CoverageGoal[] {
  const tiers: CoverageGoal[][] = [[], [], [], []];
  const rootSchema = createRootSchema(root);
  const visited = new Set<SchemaNode>();
  const firstLocations = [new SchemaLocation(planner, root)];
  const repeatedLocations: SchemaLocation[] = [];
  let goalCount = 0;
  const visitLocation = (location: SchemaLocation, isRepeat: boolean): void => {
    if (Object(location.node.source)[NO_BOUNDARIES_KEYWORD] === true) return;
    for (const keywordRule of getKeywordRules(location.node)) {
      for (const target of getBoundaryTargets(location, keywordRule)) {
        tiers[Number(isRepeat) + 2 * Number(target.variation !== undefined)].push(
          new CoverageGoal(rootSchema, location, keywordRule, target),
        );
        goalCount++;
      }
    }
    for (const child of location.generateChildren()) {
      if (!visited.has(child.node)) firstLocations.push(child);
      else if (child.countOccurrences(child.node) <= MAX_RECURSION_DEPTH) repeatedLocations.push(child);
      visited.add(child.node);
    }
  };
  visited.add(root);
  for (const location of firstLocations) visitLocation(location, false);
  for (const [index, location] of repeatedLocations.entries()) {
    if (Math.max(goalCount, index) >= MAX_GOALS_WITH_REPEATS) break;
    visitLocation(location, true);
  }
  return [tiers[0], tiers[2], tiers[1], tiers[3]].flat();
}

/** Returns a goal that violates any rule, for a schema in which no rule can be violated in isolation. */
export function createAnyViolationGoal(planner: Planner, root: SchemaNode): CoverageGoal {
  const target = {
    ...createViolatingTarget(() => negateRule(getRule(root))),
    entry: "any rule",
    replacesKeywordRule: true,
  };
  const { id, file, pointer, draft } = root;
  const location = new SchemaLocation(planner, { id, file, pointer, draft, source: true });
  return new CoverageGoal(createRootSchema(root), location, { keyword: "never", rule: getRule(root) }, target);
}

/**
 * Schedules either the valid or the invalid goals. Goals are solved lazily, to keep the latency of the first case low.
 */
export class BoundarySchedule {
  private readonly reachableGoals: CoverageGoal[] = [];
  private checkedCount = 0;
  private readonly goals: readonly CoverageGoal[];

  constructor(goals: readonly CoverageGoal[]) {
    this.goals = goals;
  }

  /** Upper bound on the length of the first pass. */
  get length(): number {
    return this.goals.length;
  }

  /**
   * Returns the reachable goal at `index` during the first pass, then a random one. Returns undefined if no goal is
   * reachable.
   */
  getGoal(index: number, random: Random): CoverageGoal | undefined {
    return (index < this.goals.length ? this.getSequentialGoal(index) : undefined) ?? this.pickRandomGoal(random);
  }

  /**
   * Returns the goals that a run is expected to cover. Beyond `MAX_LISTING_COST`, primary goals are listed without a
   * reachability check.
   */
  listGoals(shouldInclude: (goal: CoverageGoal) => boolean): CoverageGoal[] {
    const maxCheckedCount = MAX_LISTING_COST / this.goals.length;
    return this.goals
      .filter(shouldInclude)
      .filter((goal, index) => (index < maxCheckedCount ? goal.isListed : goal.isPrimary));
  }

  private getSequentialGoal(index: number): CoverageGoal | undefined {
    while (this.reachableGoals.length <= index && this.checkedCount < this.goals.length) {
      const goal = this.goals[this.checkedCount++];
      if (goal.isReachable) this.reachableGoals.push(goal);
    }
    return this.reachableGoals[index];
  }

  private pickRandomGoal(random: Random): CoverageGoal | undefined {
    for (let attempt = 0; attempt < MAX_PICK_ATTEMPTS && this.goals.length > 0; attempt++) {
      const goal = random.pickItem(this.goals);
      if (goal.isIsolated || (goal.isReachable && random.nextBoolean(IMPLIED_GOAL_PROBABILITY))) return goal;
    }
    return this.getSequentialGoal(0);
  }
}
