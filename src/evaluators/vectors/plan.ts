/** Derives the scenario that a token must execute from a vector and its profile. */
import type { ValueExpr } from "../../contracts/estamora/expressions.ts";
import type { Behavior, Method, Profile } from "../../contracts/estamora/profile.ts";
import type { Invocation, Scenario } from "../../contracts/estamora/token.ts";
import { U32_MAX, type Vector } from "../../contracts/estamora/vector.ts";
import type { Environment } from "../predicates/environment.ts";
import type { Value } from "../predicates/values.ts";
import { createInitialEnvironment, evaluateArguments } from "./arguments.ts";
import { evaluateExpression } from "./expression-value.ts";
import { findExpressions } from "./nodes.ts";
import { createInvocation, ReadList } from "./reads.ts";
import { findMethod } from "./vector-rules.ts";

export interface Plan {
  readonly vector: Vector;
  readonly profile: Profile;
  readonly method: Method;
  /** Arguments by name, in declaration order. */
  readonly args: ReadonlyMap<string, Value>;
  /** The behavior rules that apply if their preconditions are satisfied. */
  readonly rules: readonly Behavior[];
  readonly initialEnvironment: Environment;
  readonly reads: ReadList;
  readonly scenario: Scenario;
}

/**
 * The plan of a wildcard vector whose method is not in the profile. It is never evaluated, but the subject still needs
 * a scenario.
 */
export interface UnboundPlan {
  readonly vector: Vector;
  readonly method: undefined;
  readonly scenario: Scenario;
}

/** `vector` must have passed `validateVector`. */
export function createPlan(vector: Vector, profile: Profile): Plan | UnboundPlan {
  const method = findMethod(vector, profile);
  if (method === undefined)
    return { vector, method, scenario: createScenario(vector, { method: vector.method, args: [] }, []) };
  const { fixtures, expected, assertions } = vector;
  const initialEnvironment = createInitialEnvironment(vector);
  const args = evaluateArguments(method, initialEnvironment) as Map<string, Value>;
  const rules = profile.behaviors.filter((rule) => isRuleRelevant(rule, vector));

  const reads = new ReadList(profile, fixtures);
  for (const { node } of findExpressions([expected, assertions, rules, profile.invariants], "read")) {
    const values = evaluateStaticExpressions(node.args, initialEnvironment);
    if (values !== undefined) reads.addRead(node.method, values);
  }

  const invocations = reads.getReads().map((read) => createInvocation(read.method, read.args));
  const scenario = createScenario(vector, createInvocation(method, [...args.values()]), invocations);
  return { vector, profile, method, args, rules, initialEnvironment, reads, scenario };
}

function createScenario(vector: Vector, call: Invocation, reads: readonly Invocation[]): Scenario {
  const { ledger, balances } = vector.fixtures;
  const allowances = vector.fixtures.allowances.map(({ from, spender, amount, live_until_ledger = U32_MAX }) => ({
    from,
    spender,
    amount,
    live_until_ledger,
  }));
  return { ledger, seed: { balances, allowances }, call: { ...call, signers: getSigners(vector) }, reads };
}

/** Evaluates `expressions` without a token. Returns undefined if any evaluation fails. */
export function evaluateStaticExpressions(
  expressions: readonly ValueExpr[],
  initialEnvironment: Environment,
): Value[] | undefined {
  const values: Value[] = [];
  for (const expression of expressions) {
    const evaluated = evaluateExpression(expression, initialEnvironment);
    if (evaluated.fault) return undefined;
    values.push(evaluated.value);
  }
  return values;
}

function isRuleRelevant(rule: Behavior, { method, expected }: Vector): boolean {
  const isOtherFailure = expected.failure !== undefined && !rule.expect_failures.includes(expected.failure);
  return rule.method === method && rule.kind === expected.outcome && !isOtherFailure;
}

/**
 * With `accepted`, all actors sign, regardless of `authorization.actors`. With `not_required`, `authorization.actors`
 * is empty.
 */
function getSigners({ authorization, fixtures }: Vector): readonly string[] {
  return authorization.expected === "accepted" ? fixtures.actors.map(({ name }) => name) : authorization.actors;
}
