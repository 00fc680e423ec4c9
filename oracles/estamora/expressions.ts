/**
 * Reference model of the ten value expressions, with one `case` each. Errors are returned as values, and the first
 * error is the result.
 */
import type { Allowance, CaseWorld, PredicateCase, ValueExpr } from "../../src/contracts/estamora/expressions.ts";
import {
  ABSENT,
  formatDecimal,
  hasTwoShortestForms,
  isI128,
  type ModelValue,
  toInteger,
  toModelValue,
} from "./values.ts";

/** `error` is an outcome that the contract defines. `undecided` means that the model cannot determine the outcome. */
export interface EvaluationAbort {
  readonly type: "error" | "undecided";
  readonly reason: string;
}

export type ModelWorld = CaseWorld & {
  /** A token's read results, which replace the reads and sets of the case. Undefined means a failed read. */
  readonly observations?: {
    readMethod(method: string, args: readonly ModelValue[]): ModelValue | undefined;
    listMembers(setName: string): readonly ModelValue[] | undefined;
  };
};

export type Environment = Pick<PredicateCase, "inputs" | "member"> & Readonly<Record<"before" | "after", ModelWorld>>;

export interface Scope {
  readonly environment: Environment;
  readonly world: ModelWorld;
  readonly member: ModelValue | undefined;
  readonly budget: { steps: number };
}

type Expr<Kind> = Extract<ValueExpr, { kind: Kind }>;

const MAX_DEPTH = 20;
/**
 * Limits the exponential cost of inputs that each reference the next input many times. Real predicates take fewer than
 * 100 steps.
 */
const MAX_STEPS = 200_000;

export function createScope(environment: Environment, world: ModelWorld = environment.after): Scope {
  const member = environment.member === undefined ? undefined : toModelValue(environment.member);
  return { environment, world, member, budget: { steps: MAX_STEPS } };
}

export function createError(reason: string): EvaluationAbort {
  return { type: "error", reason };
}

export function isAbort(result: { readonly type: string }): result is EvaluationAbort {
  return result.type === "error" || result.type === "undecided";
}

export function evaluateExpr(expr: ValueExpr, scope: Scope, depth = 0): ModelValue | EvaluationAbort {
  if (depth > MAX_DEPTH) return createError("depth");
  if (--scope.budget.steps < 0) return { type: "undecided", reason: "too-much-work" };
  const { inputs } = scope.environment;
  switch (expr.kind) {
    case "literal":
      return evaluateLiteral(expr.value);
    case "actor":
      return { type: "address", text: expr.ref };
    case "input":
      return Object.hasOwn(inputs, expr.name)
        ? evaluateExpr(inputs[expr.name], scope, depth + 1)
        : createError("unknown-input");
    case "read":
      return evaluateRead(expr, scope, depth);
    case "sum":
      return evaluateSum(expr.over, scope);
    case "field":
      return evaluateField(expr, scope, depth);
    case "ledger_sequence":
      return createInteger(BigInt(scope.world.ledger_sequence));
    case "allowance_expiry":
      return evaluateAllowanceExpiry(expr, scope, depth);
    case "resource_member":
      return scope.member ?? createError("no-member");
    case "arithmetic":
      return evaluateArithmetic(expr, scope, depth);
  }
}

/** Evaluates `exprs` from left to right and stops at the first error. */
export function evaluateExprs(exprs: readonly ValueExpr[], scope: Scope, depth = 0): ModelValue[] | EvaluationAbort {
  const values = new Array<ModelValue>(exprs.length);
  for (let index = 0; index < exprs.length; index++) {
    const result = evaluateExpr(exprs[index], scope, depth);
    if (isAbort(result)) return result;
    values[index] = result;
  }
  return values;
}

function createInteger(value: bigint): ModelValue {
  return { type: "integer", integer: value };
}

function evaluateLiteral(value: Expr<"literal">["value"]): ModelValue | EvaluationAbort {
  if (value === null) return ABSENT;
  if (typeof value === "string") return { type: "text", text: value };
  if (typeof value === "boolean") return { type: "bool", bool: value };
  const double = Number(value);
  // A safe integer equals its shortest decimal representation, so no formatting is needed.
  if (Number.isSafeInteger(double) && !Object.is(double, -0)) return createInteger(BigInt(double));
  if (!Number.isInteger(double) && hasTwoShortestForms(double)) return { type: "undecided", reason: "rounding-tie" };
  const stringValue: ModelValue = { type: "text", text: formatDecimal(double) };
  const integerValue = toInteger(stringValue);
  return integerValue === undefined ? stringValue : createInteger(integerValue);
}

function getAddressNames(values: readonly ModelValue[]): string[] | undefined {
  const names = values.map((modelValue) => (modelValue.type === "address" ? modelValue.text : undefined));
  return names.every((name) => name !== undefined) ? names : undefined;
}

function findAllowance(world: CaseWorld, [from, spender]: readonly string[]): Allowance | undefined {
  return world.allowances.find((entry) => entry.from === from && entry.spender === spender);
}

function getRemainingAllowance(entry: Allowance | undefined, world: CaseWorld): bigint {
  if (entry === undefined) return 0n;
  const isExpired = (entry.live_until_ledger ?? Number.POSITIVE_INFINITY) < world.ledger_sequence;
  return isExpired ? 0n : BigInt(entry.amount);
}

function evaluateRead({ method, args }: Expr<"read">, scope: Scope, depth: number): ModelValue | EvaluationAbort {
  const values = evaluateExprs(args, scope, depth + 1);
  if (!Array.isArray(values)) return values;
  const { world } = scope;
  if (world.observations) return world.observations.readMethod(method, values) ?? createError("failed-read");
  const names = getAddressNames(values);
  if (method === "balance") {
    if (names?.length !== 1) return createError("signature");
    return createInteger(Object.hasOwn(world.balances, names[0]) ? BigInt(world.balances[names[0]]) : 0n);
  }
  if (method === "allowance") {
    if (names?.length !== 2) return createError("signature");
    return createInteger(getRemainingAllowance(findAllowance(world, names), world));
  }
  if (world.views === undefined || !Object.hasOwn(world.views, method)) return createError("unknown-method");
  return values.length === 0 ? toModelValue(world.views[method]) : createError("signature");
}

function getSetMembers(setName: string, world: ModelWorld): bigint[] | undefined {
  if (world.observations) {
    const members = world.observations.listMembers(setName)?.map(toInteger);
    return members?.every((member) => member !== undefined) ? members : undefined;
  }
  if (setName === "balances") return Object.values(world.balances).map(BigInt);
  if (setName === "allowances") return world.allowances.map((entry) => getRemainingAllowance(entry, world));
  return undefined;
}

function evaluateSum(setName: string, scope: Scope): ModelValue | EvaluationAbort {
  const members = getSetMembers(setName, scope.world);
  if (members === undefined) return createError("unknown-set");
  scope.budget.steps -= members.length;
  return foldOperands("+", 0n, members);
}

function evaluateField(expr: Expr<"field">, scope: Scope, depth: number): ModelValue | EvaluationAbort {
  const target = evaluateExpr(expr.of, scope, depth + 1);
  if (isAbort(target)) return target;
  if (target.type !== "record" || !Object.hasOwn(target.fields, expr.field)) return createError("no-field");
  return toModelValue(target.fields[expr.field]);
}

function evaluateAllowanceExpiry(
  { from, spender }: Expr<"allowance_expiry">,
  scope: Scope,
  depth: number,
): ModelValue | EvaluationAbort {
  const values = evaluateExprs([from, spender], scope, depth + 1);
  if (!Array.isArray(values)) return values;
  const names = getAddressNames(values);
  if (names === undefined) return createError("not-an-address");
  const expiry = findAllowance(scope.environment.before, names)?.live_until_ledger;
  return expiry === undefined ? ABSENT : createInteger(BigInt(expiry));
}

function evaluateArithmetic(
  { op, operands }: Expr<"arithmetic">,
  scope: Scope,
  depth: number,
): ModelValue | EvaluationAbort {
  const values = evaluateExprs(operands, scope, depth + 1);
  if (!Array.isArray(values)) return values;
  const integers = values.map(toInteger);
  if (!integers.every((integer) => integer !== undefined)) return createError("not-an-integer");
  return foldOperands(op, integers[0], integers.slice(1));
}

function foldOperands(
  op: Expr<"arithmetic">["op"],
  first: bigint,
  rest: readonly bigint[],
): ModelValue | EvaluationAbort {
  let total = first;
  for (const operand of rest) {
    if (op === "+") total += operand;
    else if (op === "-") total -= operand;
    else if (op === "*") total *= operand;
    else if (operand === 0n) return createError("zero-divisor");
    // `bigint` division truncates toward zero, as the contract requires.
    else total /= operand;
    if (!isI128(total)) return createError("overflow");
  }
  return createInteger(total);
}
