/** Injects bugs into the source of the predicate evaluator. */
import { readFileSync } from "node:fs";
import { stripTypeScriptTypes } from "node:module";

const MODULES = [
  "contracts/estamora/expressions",
  ...["values", "expressions", "evaluate", "case"].map((name) => `evaluators/predicates/${name}`),
];

/**
 * For each bug: `edits` as pairs of original and replacement source, the expected `cause`, and the minimum count of
 * `nodes` that reproduces it.
 */
export const INJECTED_BUGS = {
  "floor-division": {
    cause: "arithmetic:/",
    nodes: 4,
    edits: [
      ["return left / right;", "return left / right - (left % right !== 0n && left < 0n !== right < 0n ? 1n : 0n);"],
    ],
  },
  "overflow-checked-at-the-end": {
    cause: "arithmetic:fold",
    nodes: 5,
    edits: [
      [
        "return integers.reduce((left, right) => evaluation.applyCheckedOperator(left, operator, right));",
        "return evaluation.applyCheckedOperator(integers.reduce((left, right) => right === 0n && operator === '/' ? evaluation.recordError('zero-divisor') : applyOperator(left, operator, right)), '+', 0n);",
      ],
    ],
  },
  "min-over-minus-one-unchecked": {
    cause: "arithmetic:overflow",
    nodes: 4,
    edits: [["return isI128(result) ?", "return operator === '/' || isI128(result) ?"]],
  },
  "zero-over-zero-is-zero": {
    cause: "arithmetic:zero-divisor",
    nodes: 4,
    edits: [
      ['return this.recordError("zero-divisor");', 'return left === 0n ? 0n : this.recordError("zero-divisor");'],
    ],
  },
  "integers-compared-as-doubles": {
    cause: "compare:integers",
    nodes: 2,
    edits: [
      [
        "createComparator(toInteger, comparePrimitives)",
        "createComparator(toInteger, (left, right) => comparePrimitives(Number(left), Number(right)))",
      ],
    ],
  },
  "text-in-utf-16-order": {
    cause: "compare:text",
    nodes: 3,
    edits: [["createComparator(toStringValue, compareStrings)", "createComparator(toStringValue, comparePrimitives)"]],
  },
  "text-normalised": {
    cause: "compare:text",
    nodes: 3,
    edits: [
      [
        "createComparator(toStringValue, compareStrings)",
        "createComparator(toStringValue, (left, right) => compareStrings(left.normalize(), right.normalize()))",
      ],
    ],
  },
  "minus-zero-is-an-integer": { cause: "integer-reading", nodes: 2, edits: [["(?:0|-?[1-9]", "(?:-?0|-?[1-9]"]] },
  "integer-before-a-newline": { cause: "integer-reading", nodes: 2, edits: [["{0,38})$/", "{0,38})\\n?$/"]] },
  "booleans-in-any-case": {
    cause: "boolean-reading",
    nodes: 3,
    edits: [['value === "true"', 'String(value).toLowerCase() === "true"']],
  },
  "record-equals-itself": {
    cause: "compare:incomparable",
    nodes: 2,
    edits: [
      [
        "if (left === null && right === null)",
        "if ((left === null && right === null) || (left?.record && right?.record && JSON.stringify(left) === JSON.stringify(right)))",
      ],
    ],
  },
  "number-literal-by-exact-value": {
    cause: "literal:number",
    nodes: 3,
    edits: [
      [
        "= formatDecimal(double);",
        "= Number.isInteger(double) && double > 0 && double < 1e38 ? String(BigInt(double)) : formatDecimal(double);",
      ],
    ],
  },
  "lapses-a-ledger-early": {
    cause: "read:allowance",
    nodes: 2,
    edits: [["live_until_ledger < this.state", "live_until_ledger <= this.state"]],
  },
  "expiry-zero-is-absent": {
    cause: "allowance_expiry",
    nodes: 4,
    edits: [["entry?.live_until_ledger === undefined", "!entry?.live_until_ledger"]],
  },
  "sum-in-sorted-order": {
    cause: "sum",
    nodes: 2,
    edits: [
      [
        "Object.values(this.state.balances).map(BigInt)",
        "Object.keys(this.state.balances).sort().map((name) => this.getBalance(name))",
      ],
    ],
  },
  "incomparable-max-violates": {
    cause: "in_range:incomparable",
    nodes: 4,
    edits: [
      ['compareValues(value, max) !== "greater"', 'satisfiesComparison(compareValues(value, max), "less_or_equal")'],
    ],
  },
  "not-equal-needs-an-order": {
    cause: "not_equal",
    nodes: 3,
    edits: [['return order !== "equal";', 'return order === "less" || order === "greater";']],
  },
  "by-in-the-before-world": {
    cause: "delta:world-of-by",
    nodes: 3,
    edits: [["evaluation.after.evaluateExpression(by)", "evaluation.before.evaluateExpression(by)"]],
  },
  "by-must-be-positive": {
    cause: "delta:by",
    nodes: 3,
    edits: [
      [
        "matchesDelta(current - previous, direction, amount), observed",
        "matchesDelta(current - previous, direction, amount) && amount >= 0n, observed",
      ],
    ],
  },
  "move-beyond-i128-holds": {
    cause: "delta:by",
    nodes: 3,
    edits: [["change === -amount && isI128(change)", "change === -amount"]],
  },
  "any-of-short-circuits": {
    cause: "any_of:error",
    nodes: 5,
    edits: [
      [
        'case "any_of": {',
        'case "any_of": { if (predicate.kind === "any_of") return createDecision(predicate, predicate.predicates.some((operand) => isSatisfiedDecision(decidePredicate(operand, evaluation, nesting + 1))), EMPTY, EMPTY);',
      ],
    ],
  },
  "one-of-short-circuits": {
    cause: "one_of:error",
    nodes: 4,
    edits: [
      [
        "const allowed = after.evaluateExpressions(predicate.allowed);",
        'const allowed = []; predicate.allowed.some((item) => compareValues(value, allowed[allowed.push(after.evaluateExpression(item)) - 1]) === "equal");',
      ],
    ],
  },
  "inputs-cached-across-worlds": {
    cause: "input",
    nodes: 3,
    edits: [["this.inputCache ??= new Map();", "this.inputCache = this.evaluation.shared ??= new Map();"]],
  },
  "depth-limit-one-short": {
    cause: "depth",
    nodes: 22,
    edits: [["depth > MAX_EXPRESSION_DEPTH", "depth >= MAX_EXPRESSION_DEPTH"]],
  },
  "field-adds-no-depth": {
    cause: "depth:unchecked",
    nodes: 23,
    edits: [["this.evaluateExpression(expression.of, depth + 1)", "this.evaluateExpression(expression.of, depth)"]],
  },
};

function readEvaluatorSource() {
  const sources = MODULES.map((module) =>
    stripTypeScriptTypes(readFileSync(new URL(`../../src/${module}.ts`, import.meta.url), "utf8")),
  );
  return sources
    .join("\n")
    .replace(/^import [^;]*;$/gm, "")
    .replace(/^export /gm, "");
}

function compileEvaluator(edits) {
  let source = readEvaluatorSource();
  for (const [original, replacement] of edits) {
    if (source.split(original).length !== 2)
      throw new Error(`Expected exactly one occurrence in the evaluator source: ${original}`);
    source = source.replace(original, () => replacement);
  }
  return new Function(`"use strict";\n${source}\nreturn evaluateCase;`)();
}

export function createEvaluator(...bugs) {
  return compileEvaluator(bugs.flatMap((bug) => INJECTED_BUGS[bug].edits));
}
