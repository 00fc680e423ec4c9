import type { ValueExpr } from "../../contracts/estamora/expressions.ts";
import { formatType, getEntryById, type Profile } from "../../contracts/estamora/profile.ts";
import { type Vector, WILDCARD } from "../../contracts/estamora/vector.ts";
import type { Path } from "../../core/json.ts";
import type { ValidationError } from "../../core/suite.ts";
import { fromLiteral, toInteger } from "../predicates/values.ts";
import { isAddressType, isIntegerType } from "./arguments.ts";
import { getFirstError, type ValidationErrors } from "./references.ts";
import { createRuleError } from "./rule-errors.ts";

/**
 * Validates the specification's additional rules for a vector inside a profile's bundle. `vector` must have passed
 * `validateVector`.
 */
export function validateBundleVector(vector: Vector, profile: Profile): ValidationError | undefined {
  return getFirstError(getBundleVectorErrors(vector, profile));
}

function* getBundleVectorErrors(vector: Vector, profile: Profile): ValidationErrors {
  const { inputs, expected } = vector;
  if (vector.profile === WILDCARD) yield createRuleError(["profile"], "profileMismatch", profile.id);
  if (expected.failure_category !== undefined)
    yield createRuleError(["expected", "failure_category"], "bundleCategory");
  const method = getEntryById(profile.methods, vector.method);
  for (const { name, type } of method.args) yield* getTypeErrors(inputs[name], formatType(type), "inputs", name);
  if (expected.returns !== undefined) {
    yield* getTypeErrors(expected.returns, formatType(method.returns.type), "expected", "returns");
  }
  for (const [index, entry] of expected.events.required.entries()) {
    const { topics, data } = getEntryById(profile.events, entry.event);
    const path = ["expected", "events", "required", index];
    const requiredFieldCount = data.fields.filter(({ optional }) => !optional).length;
    yield* getCountErrors(entry.topics, topics.length, topics.length, ...path, "topics");
    yield* getCountErrors(entry.data, requiredFieldCount, data.fields.length, ...path, "data");
  }
}

function* getCountErrors(entries: readonly unknown[], min: number, max: number, ...path: Path): ValidationErrors {
  if (entries.length < min || entries.length > max) yield createRuleError(path, "entryCount", min, max);
}

function* getTypeErrors(expression: ValueExpr, type: string, ...path: Path): ValidationErrors {
  if (type === "void") yield createRuleError(path, "voidReturn");
  if (isAddressType(type) && expression.kind === "literal") yield createRuleError(path, "literalAddress");
  const isNonIntegerLiteral = expression.kind === "literal" && toInteger(fromLiteral(expression.value)) === undefined;
  if (isIntegerType(type) && (isNonIntegerLiteral || expression.kind === "actor"))
    yield createRuleError(path, "typeMismatch", type);
}
