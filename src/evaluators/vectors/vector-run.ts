/** A plan with the token's transcript, and the checks that several dimensions share. */
import { createActor, createRead, createUnchangedPredicate } from "../../contracts/estamora/builders.ts";
import type { Predicate, ValueExpr } from "../../contracts/estamora/expressions.ts";
import type { InvocationResult, Transcript } from "../../contracts/estamora/token.ts";
import type { Dimension } from "../../contracts/estamora/vector.ts";
import type { Environment } from "../predicates/environment.ts";
import { evaluatePredicate } from "../predicates/evaluate.ts";
import { compareValues, type Value } from "../predicates/values.ts";
import { type Check, type CheckName, createCheck, createErrorCheck } from "./checks.ts";
import { evaluateExpression } from "./expression-value.ts";
import type { Plan } from "./plan.ts";

export class VectorRun {
  readonly environment: Environment;
  readonly isAccepted: boolean;
  /**
   * True if the token rejected the call. False if it does not implement the method, because that is not evidence of its
   * behavior.
   */
  readonly isRejected: boolean;
  readonly plan: Plan;
  readonly transcript: Transcript;

  constructor(plan: Plan, transcript: Transcript) {
    this.plan = plan;
    this.transcript = transcript;
    const { initialEnvironment, reads, method } = plan;
    this.environment = {
      ...initialEnvironment,
      before: reads.createWorld(transcript.before),
      after: reads.createWorld(transcript.after),
    };
    this.isAccepted = transcript.call.kind === "returned";
    this.isRejected = !this.isAccepted && Object.hasOwn(transcript.interface, method.name);
  }

  checkCall(name: CheckName, expected: InvocationResult["kind"]): Check {
    const isSatisfied = this.transcript.call.kind === expected && (this.isAccepted || this.isRejected);
    return createCheck(name, isSatisfied, { kind: "call", expected, result: this.transcript.call });
  }

  checkPredicate(name: CheckName, predicate: Predicate, environment = this.environment): Check {
    const result = evaluatePredicate(predicate, environment);
    if (result.outcome === "error") return createErrorCheck(name, result.fault);
    return createCheck(name, result.outcome === "held", { kind: "decision", decision: result });
  }

  /** `observed` is undefined if the token omitted the value, which passes only if `isOptional` is true. */
  checkValue(name: CheckName, expression: ValueExpr, observed: Value | undefined, isOptional?: boolean): Check {
    const evaluated = evaluateExpression(expression, this.environment);
    if (evaluated.fault) return createErrorCheck(name, evaluated.fault);
    const isSatisfied =
      observed === undefined ? isOptional === true : compareValues(evaluated.value, observed) === "equal";
    return createCheck(name, isSatisfied, { kind: "value", expected: evaluated.value, observed });
  }

  /** Checks that the call leaves each initial balance and allowance unchanged. */
  checkSnapshot(dimension: Dimension, id: string): Check[] {
    const { vector, reads } = this.plan;
    // Stryker disable next-line MethodExpression: wording: it changes only the order of the checks in a report
    const holders = Object.keys(vector.fixtures.balances).sort();
    const pairs = vector.fixtures.allowances.map(({ from, spender }) => [from, spender]);
    const checkRead = (method: string, names: readonly string[]): Check => {
      const name = { dimension, id: [id, method, ...names].join("/"), symptom: "state" } as const;
      return this.checkPredicate(name, createUnchangedPredicate(createRead(method, ...names.map(createActor))));
    };
    const isReadableEntry = (names: readonly string[]): boolean =>
      reads.findRead(
        "allowance",
        names.map((address) => ({ address })),
      ) !== undefined;
    return [
      ...holders.map((holder) => checkRead("balance", [holder])),
      ...pairs.filter(isReadableEntry).map((pair) => checkRead("allowance", pair)),
    ];
  }
}
