/** A predicate evaluator with planted bugs. */
import {
  createActor,
  createComparison,
  createInput,
  createLiteral,
  createRead,
  createSum,
  createUnchangedPredicate,
} from "../../src/contracts/estamora/builders.ts";
import {
  type Allowance,
  type CaseWorld,
  I128_MAX,
  I128_MIN,
  type Literal,
  type Operator,
  type Predicate,
  type PredicateCase,
  type PredicateOutcome,
  type TaggedValue,
  type ValueExpr,
} from "../../src/contracts/estamora/expressions.ts";
import type { PlantedBugs } from "./planted-bugs.ts";

type Bug = keyof typeof witnesses;

/**
 * Thrown to abort an evaluation. It is not an `Error`, because capturing a stack would cost more than the evaluation.
 */
const EVALUATION_ERROR = Symbol("error");

function abortEvaluation(): never {
  throw EVALUATION_ERROR;
}

function isI128(value: bigint): boolean {
  return value >= I128_MIN && value <= I128_MAX;
}

function getOwnMember<Member>(members: Readonly<Record<string, Member>>, name: string): Member {
  return Object.hasOwn(members, name) ? members[name] : abortEvaluation();
}

function formatDecimal(value: number): string {
  const [mantissa, power] = Math.abs(value).toExponential().split("e");
  const digits = mantissa.replace(".", "");
  const point = Number(power) + 1;
  const sign = value < 0 || Object.is(value, -0) ? "-" : "";
  if (point <= 0) return `${sign}0.${"0".repeat(-point)}${digits}`;
  return (
    sign + (point >= digits.length ? digits.padEnd(point, "0") : `${digits.slice(0, point)}.${digits.slice(point)}`)
  );
}

function getString(value: TaggedValue): string | undefined {
  if (value && "text" in value) return value.text;
  return value && "address" in value ? value.address : undefined;
}

function getBoolean(value: TaggedValue): boolean | undefined {
  if (value && "bool" in value) return value.bool;
  return value && "text" in value && /^(true|false)$/.test(value.text) ? value.text === "true" : undefined;
}

function requireAddress(value: TaggedValue): string {
  return value && "address" in value ? value.address : abortEvaluation();
}

function compareOrderedValues<Ordered>(left: Ordered, right: Ordered): number {
  return Number(left > right) - Number(left < right);
}

class Evaluation {
  private readonly inputCache = new Map<string, TaggedValue>();
  private readonly testCase: PredicateCase;
  private readonly bug?: Bug;

  constructor(testCase: PredicateCase, bug?: Bug) {
    this.testCase = testCase;
    this.bug = bug;
  }

  evaluatePredicate(predicate: Predicate): boolean {
    const { before, after } = this.testCase;
    const evaluateAfterValue = (expression: ValueExpr): TaggedValue => this.evaluateExpression(expression, after, 0);
    switch (predicate.kind) {
      case "not":
        return !this.evaluatePredicate(predicate.predicate);
      case "all_of":
        return predicate.predicates.map((operand) => this.evaluatePredicate(operand)).every(Boolean);
      case "any_of":
        if (this.bug === "any-of-short-circuits")
          return predicate.predicates.some((operand) => this.evaluatePredicate(operand));
        return predicate.predicates.map((operand) => this.evaluatePredicate(operand)).some(Boolean);
      case "one_of": {
        const value = evaluateAfterValue(predicate.value);
        return predicate.allowed.map(evaluateAfterValue).some((entry) => this.compareValues(value, entry) === 0);
      }
      case "in_range": {
        const [value, min, max] = [predicate.value, predicate.min, predicate.max].map(evaluateAfterValue);
        const toMax = this.compareValues(value, max);
        return (
          this.compareValues(value, min) >= 0 && (this.bug === "incomparable-max-violates" ? toMax <= 0 : !(toMax > 0))
        );
      }
      case "unchanged":
        return (
          this.compareValues(
            this.evaluateExpression(predicate.target, before, 0),
            evaluateAfterValue(predicate.target),
          ) === 0
        );
      case "delta": {
        const start = this.requireInteger(this.evaluateExpression(predicate.target, before, 0));
        const change = this.requireInteger(evaluateAfterValue(predicate.target)) - start;
        const sign = { increase: 1, decrease: -1, unchanged: 0 }[predicate.direction];
        if (!predicate.by) return compareOrderedValues(change, 0n) === sign;
        const by = this.requireInteger(evaluateAfterValue(predicate.by));
        return isI128(change) && change === BigInt(sign) * by && (sign !== 0 || by === 0n);
      }
      default: {
        const order = this.compareValues(evaluateAfterValue(predicate.left), evaluateAfterValue(predicate.right));
        return {
          equal: order === 0,
          not_equal: order !== 0,
          less_than: order < 0,
          less_or_equal: order <= 0,
          greater_than: order > 0,
          greater_or_equal: order >= 0,
        }[predicate.kind];
      }
    }
  }

  private parseInteger(value: TaggedValue): bigint | undefined {
    if (value && "integer" in value) return BigInt(value.integer);
    const pattern = this.bug === "minus-zero-is-an-integer" ? /^-?(0|[1-9]\d*)$/ : /^(0|-?[1-9]\d*)$/;
    if (!(value && "text" in value && pattern.test(value.text))) return undefined;
    return isI128(BigInt(value.text)) ? BigInt(value.text) : undefined;
  }

  private requireInteger(value: TaggedValue): bigint {
    return this.parseInteger(value) ?? abortEvaluation();
  }

  /** Returns NaN if `left` and `right` are incomparable. */
  private compareValues(left: TaggedValue, right: TaggedValue): number {
    const integers = [this.parseInteger(left), this.parseInteger(right)];
    if (!integers.includes(undefined)) return compareOrderedValues(integers[0], integers[1]);
    const booleans = [getBoolean(left), getBoolean(right)];
    if (!booleans.includes(undefined)) return compareOrderedValues(booleans[0], booleans[1]);
    const [first, second] = [getString(left), getString(right)];
    if (first === undefined || second === undefined) return left === null && right === null ? 0 : Number.NaN;
    if (this.bug === "text-in-utf-16-order") return compareOrderedValues(first, second);
    return Buffer.compare(Buffer.from(first), Buffer.from(second));
  }

  private evaluateLiteral(value: Literal): TaggedValue {
    if (value === null) return null;
    if (typeof value === "string") return { text: value };
    if (typeof value === "boolean") return { bool: value };
    const hasExponent = this.bug === "large-literals-keep-an-exponent" && Math.abs(Number(value)) >= 1e21;
    const text = hasExponent ? String(Number(value)) : formatDecimal(Number(value));
    const integer = this.parseInteger({ text });
    return integer === undefined ? { text } : { integer: String(integer) };
  }

  private getRemainingAllowance({ amount, live_until_ledger: expiry = Number.POSITIVE_INFINITY }: Allowance): string {
    const ledger = this.testCase.after.ledger_sequence;
    return (this.bug === "lapses-a-ledger-early" ? expiry <= ledger : expiry < ledger) ? "0" : amount;
  }

  private applyOperator(left: bigint, op: Operator, right: bigint): bigint {
    if (op === "+") return left + right;
    if (op === "-") return left - right;
    if (op === "*") return left * right;
    if (right === 0n) abortEvaluation();
    const isRoundedUp = left % right !== 0n && left < 0n !== right < 0n;
    return left / right - (this.bug === "division-floors" && isRoundedUp ? 1n : 0n);
  }

  private foldOperands(op: Operator, operands: bigint[], checksSteps: boolean): TaggedValue {
    const total = operands.reduce((left, right) => {
      const result = this.applyOperator(left, op, right);
      return checksSteps && !isI128(result) ? abortEvaluation() : result;
    });
    return isI128(total) ? { integer: String(total) } : abortEvaluation();
  }

  private evaluateExpression(expression: ValueExpr, world: CaseWorld, depth: number): TaggedValue {
    if (depth > 20) abortEvaluation();
    const evaluateOperand = (operand: ValueExpr): TaggedValue => this.evaluateExpression(operand, world, depth + 1);
    const findAllowance = ([from, spender]: string[]): Allowance | undefined =>
      world.allowances.find((entry) => entry.from === from && entry.spender === spender);
    switch (expression.kind) {
      case "literal":
        return this.evaluateLiteral(expression.value);
      case "actor":
        return { address: expression.ref };
      case "ledger_sequence":
        return { integer: String(world.ledger_sequence) };
      case "resource_member":
        return this.testCase.member === undefined ? abortEvaluation() : this.testCase.member;
      case "input": {
        const value =
          this.inputCache.get(expression.name) ?? evaluateOperand(getOwnMember(this.testCase.inputs, expression.name));
        if (this.bug === "inputs-are-cached") this.inputCache.set(expression.name, value);
        return value;
      }
      case "field": {
        const target = evaluateOperand(expression.of);
        return target && "record" in target ? getOwnMember(target.record, expression.field) : abortEvaluation();
      }
      case "allowance_expiry": {
        const expiry = findAllowance(
          [expression.from, expression.spender].map(evaluateOperand).map(requireAddress),
        )?.live_until_ledger;
        return expiry === undefined ? null : { integer: String(expiry) };
      }
      case "arithmetic": {
        const operands = expression.operands.map((operand) => this.requireInteger(evaluateOperand(operand)));
        return this.foldOperands(expression.op, operands, this.bug !== "overflow-checked-at-the-end");
      }
      case "sum": {
        const allowances = world.allowances.map((entry) =>
          this.bug === "sum-counts-lapsed-allowances" ? entry.amount : this.getRemainingAllowance(entry),
        );
        const amounts = getOwnMember({ balances: Object.values(world.balances), allowances }, expression.over);
        return this.foldOperands("+", [0n, ...amounts.map(BigInt)], true);
      }
      case "read": {
        const { method } = expression;
        const names = expression.args.map(evaluateOperand).map(requireAddress);
        if (names.length !== ["balance", "allowance"].indexOf(method) + 1) abortEvaluation();
        if (method === "balance")
          return { integer: Object.hasOwn(world.balances, names[0]) ? world.balances[names[0]] : "0" };
        if (method !== "allowance") return getOwnMember(world.views ?? {}, method);
        const entry = findAllowance(names);
        return { integer: entry ? this.getRemainingAllowance(entry) : "0" };
      }
    }
  }
}

function createEvaluator(bug?: Bug): (testCase: PredicateCase) => PredicateOutcome {
  return (testCase) => {
    try {
      return new Evaluation(testCase, bug).evaluatePredicate(testCase.predicate) ? "held" : "violated";
    } catch (thrown) {
      if (thrown !== EVALUATION_ERROR) throw thrown;
      return "error";
    }
  };
}

function createCase(predicate: Predicate): PredicateCase {
  const allowances = [
    { from: "alice", spender: "bob", amount: "5", live_until_ledger: 10 },
    { from: "bob", spender: "alice", amount: "7", live_until_ledger: 9 },
  ];
  const createWorld = (alice: string): CaseWorld => ({
    balances: { alice, bob: "0" },
    ledger_sequence: 10,
    allowances,
  });
  return {
    predicate,
    inputs: { held: createRead("balance", createActor("alice")) },
    before: createWorld("1"),
    after: createWorld("2"),
  };
}

function createEqualityCase(left: ValueExpr, right: Literal): PredicateCase {
  return createCase(createComparison("equal", left, createLiteral(right)));
}

function createArithmetic(op: Operator, ...operands: Literal[]): ValueExpr {
  return { kind: "arithmetic", op, operands: operands.map(createLiteral) };
}

const witnesses = {
  "text-in-utf-16-order": createCase(createComparison("less_than", createLiteral("\uff21"), createLiteral("😀"))),
  "division-floors": createEqualityCase(createArithmetic("/", -7, 2), -3),
  "overflow-checked-at-the-end": createEqualityCase(createArithmetic("+", String(I128_MAX), 1, -1), 0),
  "any-of-short-circuits": createCase({
    kind: "any_of",
    predicates: [createUnchangedPredicate(createLiteral(0)), createUnchangedPredicate(createInput("absent"))],
  }),
  "lapses-a-ledger-early": createEqualityCase(createRead("allowance", createActor("alice"), createActor("bob")), 5),
  "inputs-are-cached": createCase(createUnchangedPredicate(createInput("held"))),
  "minus-zero-is-an-integer": createEqualityCase(createLiteral("-0"), 0),
  "incomparable-max-violates": createCase({
    kind: "in_range",
    value: createLiteral(1),
    min: createLiteral(0),
    max: createLiteral(null),
  }),
  "large-literals-keep-an-exponent": createEqualityCase(createLiteral(1e21), "1000000000000000000000"),
  "sum-counts-lapsed-allowances": createEqualityCase(createSum("allowances"), 5),
};

export const predicatesBugs: PlantedBugs<PredicateCase, Bug> = { witnesses, createSubject: createEvaluator };
