/**
 * A coverage goal is one side (valid or invalid) of one rule at one schema location, with a generator for its cases.
 */
import type { Keywords } from "../../../oracles/json-schema/node.ts";
import type { Boundary } from "../../../src/core/generator.ts";
import { cloneJson, getValueAt, type Json, replaceValueAt } from "../../../src/core/json.ts";
import { Random } from "../../../src/core/random.ts";
import { GenerationContext } from "../context.ts";
import { satisfiesRule } from "../logic/evaluate.ts";
import {
  ALWAYS,
  NEVER,
  negateRule,
  OBJECT,
  type Rule,
  requireAll,
  requireAllRules,
  requireType,
} from "../logic/rule.ts";
import { getRule, type KeywordRule } from "../logic/translate.ts";
import { formatValueLabel } from "./keyword-targets.ts";
import type { SchemaLocation } from "./schema-location.ts";
import type { BoundaryTarget } from "./target.ts";

const MAX_WITNESS_ATTEMPTS = 6;
const MAX_CASE_ATTEMPTS = 3;

type GenerateValue = (context: GenerationContext) => Json | undefined;

/** The rules that label a case as valid or invalid. A value on which tools disagree gets neither label. */
export interface RootSchema {
  readonly rule: Rule;
  isInvalid(value: Json): boolean;
}

interface Strategy {
  readonly generateValue: GenerateValue;
  /** Fallback value for when `generateValue` fails. */
  readonly witness: Json;
  /** False if another rule implies this one and is therefore also violated. */
  readonly isIsolated: boolean;
}

/** Returns the keyword, followed by its value if that is a scalar or an entry name. */
function formatRuleName({ node }: SchemaLocation, { keyword, entry }: KeywordRule, target: BoundaryTarget): string {
  if (keyword === "never") return target.entry ?? "false";
  if (keyword === "predicates") return String(entry);
  const value = keyword === "type" ? node.type?.join("|") : node[keyword as keyof Keywords];
  const limit = typeof value === "object" || value === true ? undefined : value;
  const detail = target.entry ?? (keyword === "required" ? formatValueLabel(entry as string) : (entry ?? limit));
  const name = detail === undefined || keyword === "const" ? keyword : `${keyword} ${detail}`;
  return target.variation === undefined ? name : `${name}, ${target.variation}`;
}

export class CoverageGoal implements Boundary {
  readonly rule: string;
  readonly valid: boolean;
  /** True if no case was found but the goal was not proven unsatisfiable. */
  private isInconclusive = false;
  private strategy?: Strategy | null;
  private readonly root: RootSchema;
  private readonly location: SchemaLocation;
  private readonly keywordRule: KeywordRule;
  private readonly target: BoundaryTarget;

  constructor(root: RootSchema, location: SchemaLocation, keywordRule: KeywordRule, target: BoundaryTarget) {
    this.root = root;
    this.location = location;
    this.keywordRule = keywordRule;
    this.target = target;
    this.rule = `#${location.label} ${formatRuleName(location, keywordRule, target)}`;
    this.valid = location.getRootValidity(target.isSatisfied);
  }

  get isReachable(): boolean {
    if (this.strategy === undefined) {
      const strategy = this.location.planner.runBoundedSearch(() => this.findStrategy());
      this.isInconclusive ||= strategy === undefined;
      this.strategy = strategy ?? null;
    }
    return this.strategy !== null;
  }

  /** True if the goal is reachable, or is primary and inconclusive. An unreachable variation is not reported. */
  get isListed(): boolean {
    return this.isReachable || (this.isInconclusive && this.isPrimary);
  }

  get isPrimary(): boolean {
    return this.target.variation === undefined;
  }

  get isIsolated(): boolean {
    return this.isReachable && (this.strategy as Strategy).isIsolated;
  }

  /** Requires `isReachable` to be true. */
  generateCase(context: GenerationContext): Json {
    const { generateValue, witness } = this.strategy as Strategy;
    for (let attempt = 0; attempt < MAX_CASE_ATTEMPTS; attempt++) {
      const value = this.location.planner.runBoundedSearch(() => generateValue(context));
      if (this.hasExpectedValidity(value)) return value;
    }
    return cloneJson(witness);
  }

  private hasExpectedValidity(value: Json | undefined): value is Json {
    return value !== undefined && (this.valid ? satisfiesRule(this.root.rule, value) : this.root.isInvalid(value));
  }

  private findStrategy(): Strategy | null {
    const { location, keywordRule, target } = this;
    const requestedRule = target.createRule();
    if (requestedRule === NEVER) return null;
    const targetRule = requireAll(
      requestedRule,
      target.replacesKeywordRule ? ALWAYS : target.isSatisfied ? keywordRule.rule : negateRule(keywordRule.rule),
    );
    const localRule = requireAllRules([targetRule, ...location.getSiblingRules(keywordRule, this.valid)]);
    // Check `localRule` first: it is cheaper to prove unsatisfiable than the rule for the root value.
    const isolatedStrategy =
      this.createGenerator(localRule) &&
      this.verifyGenerator(this.createGenerator(location.createRootRule(localRule, target.isSatisfied)), true);
    return (
      isolatedStrategy ??
      (target.fallbackIfImplied && !this.valid
        ? this.verifyGenerator(this.createPatchingGenerator(targetRule), false)
        : undefined) ??
      null
    );
  }

  private createGenerator(rule: Rule): GenerateValue | undefined {
    const plan = this.location.planner.getPlan([rule]);
    const generateValue: GenerateValue | undefined = plan.isSatisfiable
      ? (context) => plan.generateValue(context, context.config.sizeBudget)
      : undefined;
    this.isInconclusive ||= generateValue === undefined && plan.isInconclusive;
    return generateValue;
  }

  private verifyGenerator(generateValue: GenerateValue | undefined, isIsolated: boolean): Strategy | undefined {
    if (generateValue === undefined) return undefined;
    const context = new GenerationContext(new Random(0), "plain");
    for (let attempt = 0; attempt < MAX_WITNESS_ATTEMPTS; attempt++) {
      const witness = generateValue(context);
      if (this.hasExpectedValidity(witness)) return { generateValue, witness, isIsolated };
    }
    this.isInconclusive ||= isIsolated;
    return undefined;
  }

  /**
   * Returns a function that generates a valid root value and replaces the value at this location with an invalid one.
   */
  private createPatchingGenerator(targetRule: Rule): GenerateValue | undefined {
    const { location, target } = this;
    const path = location.getPath();
    const transformValue = target.fallbackIfImplied === "replace" ? undefined : target.fallbackIfImplied;
    const generateRoot =
      path &&
      this.createGenerator(
        location.createRootRule(
          requireAll(getRule(location.node), transformValue ? requireType(OBJECT) : ALWAYS),
          true,
        ),
      );
    const generateReplacement = transformValue
      ? undefined
      : generateRoot && this.createGenerator(this.addCompatibleRules(targetRule));
    if (path === undefined || generateRoot === undefined) return undefined;
    return (context) => {
      const rootValue = generateRoot(context);
      if (rootValue === undefined) return undefined;
      const invalidValue = transformValue
        ? transformValue(getValueAt(rootValue, path) as Json)
        : generateReplacement?.(context);
      return invalidValue === undefined ? undefined : replaceValueAt(rootValue, path, invalidValue);
    };
  }

  private addCompatibleRules(targetRule: Rule): Rule {
    const compatibleRules = [targetRule];
    for (const siblingRule of this.location.getSiblingRules(this.keywordRule)) {
      if (this.location.planner.getPlan([...compatibleRules, siblingRule]).getSamples(1).length > 0)
        compatibleRules.push(siblingRule);
    }
    return requireAllRules(compatibleRules);
  }
}
