import { interpretSchema } from "../../oracles/json-schema/compile.ts";
import type { SchemaNode } from "../../oracles/json-schema/node.ts";
import { formatLocation } from "../../oracles/json-schema/validate.ts";
import { UsageError } from "../../src/core/errors.ts";
import type { BatchRequest, Boundary, CaseGenerator, GeneratedCase } from "../../src/core/generator.ts";
import { cloneJson, type Json } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import type { CoverageGoal } from "./boundaries/coverage-goal.ts";
import { BoundarySchedule, collectGoals, createAnyViolationGoal } from "./boundaries/schedule.ts";
import { GenerationContext } from "./context.ts";
import { createComplexityError, createUnsatisfiableError } from "./errors.ts";
import { getRule } from "./logic/translate.ts";
import { type Plan, Planner } from "./plan.ts";
import type { GenerationProfile } from "./swarm.ts";

/**
 * In search mode, one case per period is a boundary case. Boundary cases cost three times as much, so the period
 * increases after the first pass.
 */
const BOUNDARY_CASE_PERIOD = { firstPass: 4, laterPasses: 16 };
const MAX_CASE_ATTEMPTS = 4;

export class SchemaGenerator implements CaseGenerator<Json> {
  private readonly planner = new Planner();
  private readonly plan: Plan;
  private samples?: readonly Json[];
  private goals?: readonly CoverageGoal[];
  private readonly schedules = new Map<boolean, BoundarySchedule>();
  private readonly schema: SchemaNode;

  constructor(schema: SchemaNode) {
    this.schema = interpretSchema(schema, "strict");
    this.plan = this.planner.getPlan([getRule(this.schema)]);
  }

  get examples(): readonly Json[] {
    const { examples, example } = Object(this.schema.source) as { examples?: Json; example?: Json };
    return [...(Array.isArray(examples) ? examples : []), ...(example === undefined ? [] : [example])];
  }

  createBatch({ random, firstIndex, mode }: BatchRequest): () => GeneratedCase<Json> {
    let index = firstIndex;
    if (mode === "invalid") this.findWitness();
    else this.assertSatisfiable();
    if (mode === "valid") return () => this.generateValidCase(random, "portable");
    if (mode === undefined) {
      return () => {
        const schedule = this.getSchedule(true);
        const goalIndex = index / BOUNDARY_CASE_PERIOD.firstPass;
        const isBoundaryCase =
          index++ %
            (goalIndex < schedule.length ? BOUNDARY_CASE_PERIOD.firstPass : BOUNDARY_CASE_PERIOD.laterPasses) ===
          0;
        const goal = isBoundaryCase ? schedule.getGoal(goalIndex, random) : undefined;
        return goal
          ? generateGoalCase(goal, new GenerationContext(random, "adversarial"))
          : this.generateValidCase(random, "adversarial");
      };
    }
    const schedule = this.getSchedule(mode === "boundary");
    if (schedule.getGoal(0, random) === undefined) {
      const cause = mode === "boundary" ? "the schema defines no limits" : "found no value that it rejects";
      throw new UsageError(`${formatLocation(this.schema)}: no ${mode} cases, because ${cause}.`);
    }
    return () =>
      generateGoalCase(
        schedule.getGoal(index++, random) as CoverageGoal,
        new GenerationContext(random, mode === "boundary" ? "boundary" : "plain"),
      );
  }

  /** Throws `UsageError` if the schema has no value. */
  assertSatisfiable(): void {
    if (this.findWitness() === undefined) throw this.diagnoseUnsatisfiableSchema();
  }

  /** Returns a valid value with no optional properties or items. */
  generateSmallValue(random: Random): Json {
    const value = this.planner.runBoundedSearch(() =>
      this.plan.generateValue(new GenerationContext(random, "plain"), 0),
    );
    return value === undefined ? cloneJson(this.findWitness() as Json) : value;
  }

  /** Returns an upper bound on the number of valid or of invalid boundaries. */
  countBoundaries(isValid: boolean): number {
    return this.getSchedule(isValid).length;
  }

  /** Returns a case for the boundary at `index`, or for a random boundary if `index` is out of range. */
  generateBoundaryCase(random: Random, isValid: boolean, index: number): GeneratedCase<Json> | undefined {
    const goal = this.getSchedule(isValid).getGoal(index, random);
    return (
      goal &&
      generateGoalCase(goal, new GenerationContext(random, isValid && random.nextBoolean(0.5) ? "boundary" : "plain"))
    );
  }

  listBoundaries(shouldInclude: (boundary: Boundary) => boolean = () => true): readonly Boundary[] {
    const listedGoals = [true, false].flatMap((isValid) => this.getSchedule(isValid).listGoals(shouldInclude));
    return [...new Map(listedGoals.map(({ rule, valid }) => [`${valid} ${rule}`, { rule, valid }])).values()];
  }

  private getSchedule(isValid: boolean): BoundarySchedule {
    if (!this.schedules.has(isValid)) {
      this.goals ??= collectGoals(this.planner, this.schema);
      const goals = this.goals.filter(({ valid }) => valid === isValid);
      const isUsable = isValid || goals.some((goal) => goal.isReachable);
      this.schedules.set(
        isValid,
        new BoundarySchedule(isUsable ? goals : [createAnyViolationGoal(this.planner, this.schema)]),
      );
    }
    return this.schedules.get(isValid) as BoundarySchedule;
  }

  generateValidCase(random: Random, profile: GenerationProfile): GeneratedCase<Json> {
    for (let attempt = 0; attempt < MAX_CASE_ATTEMPTS; attempt++) {
      const value = this.tryGenerateValue(random, profile);
      if (value !== undefined) return { case: value, valid: true };
    }
    return { case: cloneJson(this.findWitness() as Json), valid: true };
  }

  private tryGenerateValue(random: Random, profile: GenerationProfile): Json | undefined {
    const context = new GenerationContext(random, profile);
    return this.planner.runBoundedSearch(() => this.plan.generateValue(context, context.config.sizeBudget));
  }

  /** Returns a valid value, or undefined if the schema has none. */
  private findWitness(): Json | undefined {
    this.samples ??= this.planner.runBoundedSearch(() => this.plan.getSamples(1));
    if (this.samples) return this.samples[0];
    throw createComplexityError(this.planner, this.schema);
  }

  private diagnoseUnsatisfiableSchema(): UsageError {
    const { planner, schema } = this;
    return (
      planner.runBoundedSearch(() => createUnsatisfiableError(planner, schema)) ??
      createComplexityError(planner, schema)
    );
  }
}

export function createSchemaGenerator(schema: SchemaNode): SchemaGenerator {
  return new SchemaGenerator(schema);
}

function generateGoalCase(goal: CoverageGoal, context: GenerationContext): GeneratedCase<Json> {
  return { case: goal.generateCase(context), valid: goal.valid, rule: goal.rule };
}
