/**
 * Translates the simple forms of a CEL rule to JSON Schema, so that values satisfy them by construction. Random values
 * would almost never satisfy a rule such as `self.startsWith("s3://")`.
 */
import type { ASTNode } from "@marcbachmann/cel-js";
import { getValueAt, type Json, type JsonObject } from "../../../src/core/json.ts";
import { toExactInteger } from "../../../src/core/json-text.ts";
import { toCelName } from "./cel.ts";

const MIRRORED_OPERATORS: Readonly<Record<string, string>> = {
  "<": ">",
  "<=": ">=",
  ">": "<",
  ">=": "<=",
  "==": "==",
  "!=": "!=",
};
const BOUND_KEYWORDS: Readonly<Record<string, string>> = {
  "<": "exclusiveMaximum",
  "<=": "maximum",
  ">": "exclusiveMinimum",
  ">=": "minimum",
};
const SIZE_SUFFIXES: Readonly<Record<string, string>> = { string: "Length", array: "Items", object: "Properties" };

/** A field of `self`, with its schema. */
interface Field {
  readonly path: readonly string[];
  readonly schema: Json;
}

function toLiteral(node: ASTNode): Json | undefined {
  if (node.op === "-_") {
    const operand = toLiteral(node.args);
    return typeof operand === "number" ? 0 - operand : undefined;
  }
  if (node.op !== "value" || typeof node.args === "object") return undefined;
  return typeof node.args === "bigint" ? toExactInteger(node.args) : node.args;
}

function toField(node: ASTNode, self: Json): Field | undefined {
  if (node.op === "id") return node.args === "self" ? { path: [], schema: self } : undefined;
  const parent = node.op === "." && toField(node.args[0], self);
  if (!parent) return undefined;
  const properties = (getValueAt(parent.schema, ["properties"]) ?? {}) as JsonObject;
  const name = Object.keys(properties).find((key) => key === node.args[1] || toCelName(key) === node.args[1]);
  return name === undefined ? undefined : { path: [...parent.path, name], schema: properties[name] };
}

/** Returns the field whose size `node` computes. */
function toSizedField(node: ASTNode, self: Json): Field | undefined {
  if (node.op === "call" && node.args[0] === "size") return toField(node.args[1][0], self);
  return node.op === "rcall" && node.args[0] === "size" ? toField(node.args[1], self) : undefined;
}

function createSizeConstraint(operator: string, size: number, suffix: string): Json {
  const createMinimumConstraint = (count: number): Json => ({ [`min${suffix}`]: Math.max(0, count) });
  const exactly = { allOf: [createMinimumConstraint(size), { not: createMinimumConstraint(size + 1) }] };
  if (operator === "==" || operator === "!=") return operator === "==" ? exactly : { not: exactly };
  const bound = createMinimumConstraint(operator === ">" || operator === "<=" ? size + 1 : size);
  return operator.startsWith(">") ? bound : { not: bound };
}

/**
 * Returns a schema that applies `constraint` to `field`. If `isSatisfiedByDefault` is true, the field is optional,
 * because its default satisfies the constraint.
 */
function constrainField(
  field: Field | undefined,
  constraint: Json | undefined,
  isSatisfiedByDefault = false,
): Json | undefined {
  if (!field || constraint === undefined) return undefined;
  return field.path.reduceRight<Json>(
    (child, name, index) => ({
      required: isSatisfiedByDefault && index === field.path.length - 1 ? [] : [name],
      properties: { [name]: child },
    }),
    constraint,
  );
}

function translateComparison(operator: string, left: ASTNode, right: ASTNode, self: Json): Json | undefined {
  const literal = toLiteral(right);
  if (literal === undefined) return undefined;
  const sizedField = toSizedField(left, self);
  if (sizedField) {
    const suffix = SIZE_SUFFIXES[String(getValueAt(sizedField.schema, ["type"]))];
    return suffix && Number.isInteger(literal)
      ? constrainField(sizedField, createSizeConstraint(operator, literal as number, suffix))
      : undefined;
  }
  const field = toField(left, self);
  if (operator in BOUND_KEYWORDS)
    return typeof literal === "number" ? constrainField(field, { [BOUND_KEYWORDS[operator]]: literal }) : undefined;
  const defaultValue = field && getValueAt(field.schema, ["default"]);
  const isSatisfiedByDefault = defaultValue !== undefined && (defaultValue === literal) === (operator === "==");
  return constrainField(
    field,
    operator === "==" ? { const: literal } : { not: { const: literal } },
    isSatisfiedByDefault,
  );
}

function translateStringMethod(method: string, argument: Json | undefined): Json | undefined {
  if (typeof argument !== "string") return undefined;
  const escaped = RegExp.escape(argument);
  const pattern = { startsWith: `^${escaped}`, endsWith: `${escaped}$`, contains: escaped, matchesRe2: argument }[
    method
  ];
  return pattern === undefined ? undefined : { pattern };
}

/**
 * Returns a schema that is equivalent to `node` for every value on which `node` does not throw, or undefined if there
 * is none.
 */
function translateExpression(node: ASTNode, self: Json): Json | undefined {
  const translateOperands = (operands: readonly ASTNode[]): Json[] | undefined => {
    const schemas = operands.map((operand) => translateExpression(operand, self));
    return schemas.includes(undefined) ? undefined : (schemas as Json[]);
  };
  switch (node.op) {
    case "value":
      return typeof node.args === "boolean" ? node.args : undefined;
    case "!_":
      return translateOperands([node.args])?.map((not) => ({ not }))[0];
    case "&&":
    case "||": {
      const operands = translateOperands(node.args);
      return operands && { [node.op === "&&" ? "allOf" : "anyOf"]: operands };
    }
    case "?:": {
      const operands = translateOperands(node.args);
      return operands && { if: operands[0], then: operands[1], else: operands[2] };
    }
    case "in": {
      const members = node.args[1].op === "list" ? node.args[1].args.map(toLiteral) : [undefined];
      return members.includes(undefined)
        ? undefined
        : constrainField(toField(node.args[0], self), { enum: members as Json[] });
    }
    case "call": {
      const field = node.args[0] === "has" ? toField(node.args[1][0], self) : undefined;
      return constrainField(field, true, field && getValueAt(field.schema, ["default"]) !== undefined);
    }
    case "rcall": {
      const [method, receiver, [argument]] = node.args;
      return constrainField(toField(receiver, self), argument && translateStringMethod(method, toLiteral(argument)));
    }
    case "<":
    case "<=":
    case ">":
    case ">=":
    case "==":
    case "!=":
      return (
        translateComparison(node.op, node.args[0], node.args[1], self) ??
        translateComparison(MIRRORED_OPERATORS[node.op], node.args[1], node.args[0], self)
      );
    default:
      return undefined;
  }
}

/** Returns a schema for the conjuncts of `rule` that can be translated. `self` is the schema that has the rule. */
export function toSchemaConstraint(rule: ASTNode, self: Json): Json | undefined {
  if (rule.op !== "&&") return translateExpression(rule, self);
  return { allOf: rule.args.map((operand) => toSchemaConstraint(operand, self) ?? true) };
}
