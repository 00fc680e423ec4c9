/** Backtracking search that resolves the choices of a conjunction. */
import type { Random } from "../../src/core/random.ts";
import { Conjunction } from "./conjunction.ts";
import {
  ALWAYS,
  type Choice,
  createCompoundRule,
  createLazyRule,
  negateRule,
  type Rule,
  requireAll,
  requireProperty,
  requireType,
} from "./logic/rule.ts";
import { excludeOtherBranches } from "./overlap.ts";
import type { Planner } from "./plan.ts";
import { sampleKeys } from "./values/keys.ts";
import { Variant } from "./variant.ts";

/** Cost of evaluating one unresolved choice, in merged atoms. */
const CHOICE_COST = 80;
/** With at least this many unresolved choices, the search first tries to resolve half of them in one step. */
const MIN_BULK_CHOICES = 24;
/**
 * With more branches than this, excluding the other branches is deferred, so that it costs nothing for a pruned branch.
 */
const MAX_EAGER_BRANCHES = 16;

/**
 * Priorities, lowest value first. Branches precede conditions and negations, because resolving them decides most of
 * those.
 */
const [PREFERENCE, BRANCH, CONDITION, NEGATION, MEMBER] = [0, 1, 2, 3, 4];

function getPriority(choice: Choice): number {
  if (choice.kind === "any") return choice.isNegation ? NEGATION : BRANCH;
  if (choice.kind === "preference") return PREFERENCE;
  return choice.kind === "one" ? BRANCH : choice.kind === "if" ? CONDITION : MEMBER;
}

/** A node of the search tree: a conjunction with some choices resolved. */
export class SearchNode {
  readonly variant: Variant;
  private readonly branches = new Map<Choice, (() => SearchNode)[]>();
  private cachedNextChoices?: readonly Choice[];
  private readonly planner: Planner;
  private readonly conjunction: Conjunction;

  constructor(planner: Planner, conjunction: Conjunction) {
    this.planner = planner;
    this.conjunction = conjunction;
    planner.addCost(CHOICE_COST * (conjunction.choices.length + 1) + conjunction.atoms.length);
    this.variant = new Variant(planner, conjunction);
  }

  /**
   * The candidates for the next choice. All conditions are candidates; in a fixed order the last of many would rarely
   * be satisfied.
   */
  get nextChoices(): readonly Choice[] {
    if (this.cachedNextChoices === undefined) {
      const { conjunction } = this;
      const unresolved = conjunction.values ? [] : conjunction.choices;
      const priority = unresolved.reduce((min, choice) => Math.min(min, getPriority(choice)), Infinity);
      this.cachedNextChoices = unresolved
        .filter((choice) => getPriority(choice) === priority)
        .slice(0, priority === CONDITION ? undefined : 1);
    }
    return this.cachedNextChoices;
  }

  getBranches(choice: Choice): readonly (() => SearchNode)[] {
    if (!this.branches.has(choice)) {
      const branches = this.getOptions(choice).map((createOption) => {
        let searchNode: SearchNode | undefined;
        return () =>
          (searchNode ??= new SearchNode(
            this.planner,
            new Conjunction([createOption()], this.conjunction, [choice]).simplifyChoices(),
          ));
      });
      this.branches.set(choice, branches);
    }
    return this.branches.get(choice) as (() => SearchNode)[];
  }

  /**
   * Yields nodes that resolve many choices at once: first with random options, then with those that require the fewest
   * properties. This is fast if the choices are independent and fails early otherwise.
   */
  *generateBulkAssignments(random: Random): Generator<SearchNode> {
    const { conjunction, nextChoices } = this;
    if (
      conjunction.choices.length < MIN_BULK_CHOICES ||
      nextChoices[0].kind === "preference" ||
      nextChoices[0].kind === "member"
    )
      return;
    const choices = conjunction.choices.filter((choice) => getPriority(choice) === getPriority(nextChoices[0]));
    const selectedChoices = choices.slice(0, choices.length >> 1);
    for (const minimizeRequired of choices.length < MIN_BULK_CHOICES ? [] : [false, true]) {
      const options = selectedChoices.map((choice) => this.pickLikelyOption(choice, random, minimizeRequired));
      yield new SearchNode(this.planner, new Conjunction(options, conjunction, selectedChoices).simplifyChoices());
    }
  }

  private pickLikelyOption(choice: Choice, random: Random, minimizeRequired: boolean): Rule {
    const scoredOptions = random.shuffleItems(this.getOptions(choice)).map((createOption) => {
      const rule = createOption();
      const isolated = new Conjunction([requireType(this.conjunction.types), rule]);
      return { rule, cost: isolated.types === 0 ? Infinity : minimizeRequired ? isolated.required.size : 0 };
    });
    return scoredOptions.reduce((best, candidate) => (candidate.cost < best.cost ? candidate : best)).rule;
  }

  private getOptions(choice: Choice): (() => Rule)[] {
    switch (choice.kind) {
      case "any":
        return choice.of.map((rule) => () => rule);
      case "one":
        return choice.of.map((rule, index) => () => {
          if (choice.of.length === 1) return rule;
          const exclusion = createLazyRule(() => excludeOtherBranches(choice.of, index, this.conjunction.types));
          const isDeferred = choice.of.length > MAX_EAGER_BRANCHES;
          return requireAll(rule, isDeferred ? createCompoundRule({ kind: "one", of: [exclusion] }) : exclusion);
        });
      case "if":
        return [
          () => requireAll(choice.condition, choice.then),
          () => requireAll(negateRule(choice.condition), choice.else),
        ];
      case "preference":
        return [() => choice.rule, () => ALWAYS];
      case "member":
        return sampleKeys(this.planner, this.conjunction, choice.keys).map(
          (key) => () => requireProperty(key, choice.values),
        );
    }
  }
}

export class BacktrackingSearch {
  /** Lower bound on the height of the variants pruned for exceeding `maxHeight`. */
  minPrunedHeight = Infinity;
  private readonly random: Random;
  private readonly maxHeight: number;
  remainingBacktracks: number;

  constructor(random: Random, maxHeight: number, remainingBacktracks: number) {
    this.random = random;
    this.maxHeight = maxHeight;
    this.remainingBacktracks = remainingBacktracks;
  }

  /**
   * Returns a variant below `searchNode`, or undefined. `rotation` selects the first choice and its first branch, so
   * that successive searches cover the branches evenly.
   */
  findVariant(searchNode: SearchNode, rotation?: number): Variant | undefined {
    const height = searchNode.variant.getMinHeight(this.maxHeight);
    if (height > this.maxHeight) {
      this.minPrunedHeight = Math.min(this.minPrunedHeight, height);
      this.remainingBacktracks--;
      return undefined;
    }
    if (searchNode.nextChoices.length === 0) return searchNode.variant;
    for (const bulkNode of rotation === undefined ? searchNode.generateBulkAssignments(this.random) : []) {
      const variant = this.findVariant(bulkNode);
      if (variant || this.remainingBacktracks < 0) return variant;
    }
    const { nextChoices } = searchNode;
    const choice =
      rotation === undefined ? this.random.pickItem(nextChoices) : nextChoices[rotation % nextChoices.length];
    for (const getBranchNode of this.orderBranches(
      searchNode.getBranches(choice),
      choice,
      rotation && Math.floor(rotation / nextChoices.length),
    )) {
      const variant = this.findVariant(getBranchNode());
      if (variant || this.remainingBacktracks < 0) return variant;
    }
    this.remainingBacktracks--;
    return undefined;
  }

  private orderBranches<Branch>(branches: readonly Branch[], { kind }: Choice, rotation?: number): readonly Branch[] {
    if (kind === "preference") return branches;
    if (rotation === undefined) return this.random.shuffleItems([...branches]);
    const first = rotation % branches.length;
    return [...branches.slice(first, first + 1), ...this.random.shuffleItems(branches.toSpliced(first, 1))];
  }
}
