/**
 * Evaluates the ten value expressions.
 * There is no short-circuit evaluation and no error handling, so an error does not need to unwind the stack: the first
 * error is recorded, a placeholder value is returned, and the caller discards the result. Throwing would cost more than
 * a complete evaluation.
 */
import { MAX_EXPRESSION_DEPTH, type Operator, type ValueExpr } from "../../contracts/estamora/expressions.ts";
import type { Environment, EvaluationError, World } from "./environment.ts";
import { fromLiteral, getAddress, getField, isI128, toInteger, type Value } from "./values.ts";

const PLACEHOLDER_VALUE = 0n;

/** The state of one evaluation, with a frame for each of the two worlds. */
export class Evaluation {
  /** The first error. Once it is set, all computed values are invalid. */
  error: EvaluationError | undefined;
  readonly before: Frame;
  readonly after: Frame;
  readonly environment: Environment;

  constructor(environment: Environment) {
    this.environment = environment;
    this.before = new Frame(this, environment.before);
    this.after = new Frame(this, environment.after);
  }

  recordError(code: EvaluationError["code"], offendingValue?: Value): bigint {
    // Stryker disable next-line ObjectLiteral: wording: both fields only affect the message
    this.error ??= { code, offendingValue };
    return PLACEHOLDER_VALUE;
  }

  requireInteger(value: Value): bigint {
    // Stryker disable next-line StringLiteral: wording: the code only selects the message
    return toInteger(value) ?? this.recordError("not-an-integer", value);
  }

  /** Applies `operator` once. Every intermediate result must fit i128, even if the final result would be in range. */
  applyCheckedOperator(left: bigint, operator: Operator, right: bigint): bigint {
    if (operator === "/" && right === 0n) {
      // Stryker disable next-line StringLiteral: wording: the code only selects the message
      return this.recordError("zero-divisor");
    }
    const result = applyOperator(left, operator, right);
    // Stryker disable next-line StringLiteral: wording: the code only selects the message
    return isI128(result) ? result : this.recordError("overflow", result);
  }
}

function applyOperator(left: bigint, operator: Operator, right: bigint): bigint {
  switch (operator) {
    case "+":
      return left + right;
    case "-":
      return left - right;
    case "*":
      return left * right;
    case "/":
      return left / right;
  }
}

/** Evaluates expressions against one world. */
export class Frame {
  /**
   * Without memoization, 20 inputs that each reference the next 10 times would take 10^20 steps. The cache is keyed by
   * name and depth, because an input that is valid at one depth can exceed the limit at another.
   */
  private inputCache: Map<string, Value[]> | undefined;
  private sumCache: Map<string, bigint> | undefined;
  private readonly evaluation: Evaluation;
  private readonly world: World;

  constructor(evaluation: Evaluation, world: World) {
    this.evaluation = evaluation;
    this.world = world;
  }

  evaluateExpression(expression: ValueExpr, depth = 0): Value {
    const { evaluation } = this;
    if (depth > MAX_EXPRESSION_DEPTH) {
      // Stryker disable next-line StringLiteral: wording: the code only selects the message
      return evaluation.recordError("too-deep");
    }
    switch (expression.kind) {
      case "literal":
        return fromLiteral(expression.value);
      case "actor":
        return { address: expression.ref };
      case "input":
        return this.evaluateInput(expression.name, depth);
      case "read": {
        const readResult = this.world.read(expression.method, this.evaluateExpressions(expression.args, depth + 1));
        // Stryker disable next-line StringLiteral: wording: the code only selects the message
        return this.requireValue(readResult, "failed-read", expression.method);
      }
      case "sum":
        return this.evaluateSum(expression.over);
      case "field": {
        const field = getField(this.evaluateExpression(expression.of, depth + 1), expression.field);
        // Stryker disable next-line StringLiteral: wording: the code only selects the message
        return this.requireValue(field, "missing-field", expression.field);
      }
      case "ledger_sequence":
        return BigInt(evaluation.environment.ledgerSequence);
      case "allowance_expiry":
        return this.evaluateExpiry(this.evaluateExpressions([expression.from, expression.spender], depth + 1));
      case "resource_member":
        // Stryker disable next-line StringLiteral: wording: the code only selects the message
        return this.requireValue(evaluation.environment.member, "no-member");
      case "arithmetic":
        return this.foldOperands(expression.op, this.evaluateExpressions(expression.operands, depth + 1));
    }
  }

  evaluateExpressions(expressions: readonly ValueExpr[], depth = 0): Value[] {
    return expressions.map((expression) => this.evaluateExpression(expression, depth));
  }

  /** `??` cannot be used here, because `null` (Absent) is a valid value. */
  private requireValue(value: Value | undefined, code: EvaluationError["code"], offendingValue?: Value): Value {
    return value === undefined ? this.evaluation.recordError(code, offendingValue) : value;
  }

  private evaluateInput(name: string, depth: number): Value {
    const { inputs } = this.evaluation.environment;
    if (!Object.hasOwn(inputs, name)) {
      // Stryker disable next-line StringLiteral: wording: the code only selects the message
      return this.evaluation.recordError("unknown-input", name);
    }
    this.inputCache ??= new Map();
    const valuesByDepth = this.inputCache.get(name) ?? [];
    // Stryker disable next-line CallExpression: equivalent: recomputing a value only affects performance
    this.inputCache.set(name, valuesByDepth);
    // Stryker disable next-line ConditionalExpression: equivalent: recomputing a value only affects performance
    if (valuesByDepth[depth] === undefined) valuesByDepth[depth] = this.evaluateExpression(inputs[name], depth + 1);
    return valuesByDepth[depth];
  }

  private evaluateSum(setName: string): bigint {
    this.sumCache ??= new Map();
    const total = this.sumCache.get(setName) ?? this.computeSum(setName);
    // Stryker disable next-line CallExpression: equivalent: recomputing a value only affects performance
    this.sumCache.set(setName, total);
    return total;
  }

  private computeSum(setName: string): bigint {
    const { evaluation } = this;
    const members = this.world.members(setName);
    if (members === undefined) {
      // Stryker disable next-line StringLiteral: wording: the code only selects the message
      return evaluation.recordError("failed-set", setName);
    }
    return members.reduce<bigint>(
      (total, member) => evaluation.applyCheckedOperator(total, "+", evaluation.requireInteger(member)),
      0n,
    );
  }

  private evaluateExpiry(pair: readonly Value[]): Value {
    const { evaluation } = this;
    // Stryker disable next-line StringLiteral: wording: the code only selects the message
    const [from, spender] = pair.map((value) => getAddress(value) ?? evaluation.recordError("not-an-address", value));
    const entry = evaluation.environment.allowances.find((item) => item.from === from && item.spender === spender);
    return entry?.live_until_ledger === undefined ? null : BigInt(entry.live_until_ledger);
  }

  private foldOperands(operator: Operator, operands: readonly Value[]): bigint {
    const { evaluation } = this;
    // Stryker disable next-line ConditionalExpression,BlockStatement: unreachable: the schema requires operands
    if (operands.length === 0) {
      // Stryker disable next-line StringLiteral: unreachable: the schema requires operands
      return evaluation.recordError("no-operands");
    }
    const integers = operands.map((operand) => evaluation.requireInteger(operand));
    return integers.reduce((left, right) => evaluation.applyCheckedOperator(left, operator, right));
  }
}
