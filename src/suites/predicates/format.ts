/** Formats a predicates case in infix notation, which needs a fifth of the lines of its JSON. */
import type {
  CaseWorld,
  Literal,
  Predicate,
  PredicateCase,
  TaggedValue,
  ValueExpr,
} from "../../contracts/estamora/expressions.ts";
import { stringifyJson } from "../../core/json-text.ts";

const COMPARISON_SYMBOLS = {
  equal: "==",
  not_equal: "!=",
  less_than: "<",
  less_or_equal: "<=",
  greater_than: ">",
  greater_or_equal: ">=",
};

/** Escapes everything except printable ASCII, because strings may differ only in confusable or invisible characters. */
function formatLiteral(value: Literal): string {
  return stringifyJson(value).replace(/[^ -~]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

function formatName(name: string): string {
  return /^[\w-]+$/.test(name) ? name : formatLiteral(name);
}

function formatExpressions(exprs: readonly ValueExpr[]): string {
  return exprs.map(formatExpression).join(", ");
}

function formatExpression(expr: ValueExpr): string {
  switch (expr.kind) {
    case "literal":
      return formatLiteral(expr.value);
    case "actor":
      return `@${formatName(expr.ref)}`;
    case "input":
      return `$${formatName(expr.name)}`;
    case "read":
      return `${formatName(expr.method)}(${formatExpressions(expr.args)})`;
    case "sum":
      return `sum(${formatName(expr.over)})`;
    case "field":
      return `${formatExpression(expr.of)}.${formatName(expr.field)}`;
    case "allowance_expiry":
      return `allowance_expiry(${formatExpressions([expr.from, expr.spender])})`;
    case "arithmetic":
      return `(${expr.operands.map(formatExpression).join(` ${expr.op} `)})`;
    default:
      return expr.kind;
  }
}

export function formatPredicate(predicate: Predicate): string {
  switch (predicate.kind) {
    case "one_of":
      return `one_of(${formatExpression(predicate.value)}, [${formatExpressions(predicate.allowed)}])`;
    case "in_range":
      return `in_range(${formatExpressions([predicate.value, predicate.min, predicate.max])})`;
    case "unchanged":
      return `unchanged(${formatExpression(predicate.target)})`;
    case "delta": {
      const amount = predicate.by ? ` by ${formatExpression(predicate.by)}` : "";
      return `delta(${formatExpression(predicate.target)}, ${predicate.direction}${amount})`;
    }
    case "all_of":
    case "any_of":
      return `${predicate.kind}(${predicate.predicates.map(formatPredicate).join(", ")})`;
    case "not":
      return `not(${formatPredicate(predicate.predicate)})`;
    default:
      return `${formatExpression(predicate.left)} ${COMPARISON_SYMBOLS[predicate.kind]} ${formatExpression(predicate.right)}`;
  }
}

function formatValue(value: TaggedValue): string {
  if (value === null) return "null";
  if ("integer" in value) return value.integer;
  if ("address" in value) return `@${formatName(value.address)}`;
  if ("sequence" in value) return `[${value.sequence.map(formatValue).join(", ")}]`;
  if (!("record" in value)) return formatLiteral("text" in value ? value.text : value.bool);
  return `{${Object.entries(value.record)
    .map(([name, fieldValue]) => `${formatName(name)}: ${formatValue(fieldValue)}`)
    .join(", ")}}`;
}

function formatWorld({ balances, allowances, views = {} }: CaseWorld): string {
  return [
    ...Object.entries(balances).map(([name, amount]) => `@${formatName(name)} holds ${amount}`),
    ...allowances.map(
      ({ from, spender, amount, live_until_ledger: until }) =>
        `@${formatName(from)} allows @${formatName(spender)} ${amount}${until === undefined ? "" : ` until ${until}`}`,
    ),
    ...Object.entries(views).map(([name, value]) => `${formatName(name)}() = ${formatValue(value)}`),
  ].join(", ");
}

export function formatCase({ predicate, inputs, before, after, member }: PredicateCase): string {
  const lines = [
    formatPredicate(predicate),
    ...Object.entries(inputs).map(([name, expr]) => `$${formatName(name)} = ${formatExpression(expr)}`),
  ];
  if (member !== undefined) lines.push(`resource_member = ${formatValue(member)}`);
  const showsLedger =
    lines.some((line) => line.includes("ledger_sequence")) ||
    after.allowances.some((entry) => "live_until_ledger" in entry);
  if (showsLedger) lines.push(`ledger_sequence = ${after.ledger_sequence}`);
  const [beforeText, afterText] = [formatWorld(before), formatWorld(after)];
  if (beforeText !== afterText) lines.push(`before: ${beforeText || "nothing"}`, `after: ${afterText || "nothing"}`);
  else if (afterText !== "") lines.push(`before and after: ${afterText}`);
  return lines.join("\n");
}
