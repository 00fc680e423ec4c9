/** Rules that a vector must satisfy, in addition to its schema, to run under a profile. */
import { formatType, type Method, type Profile, SPEC_VERSION } from "../../contracts/estamora/profile.ts";
import { prefixErrorPath } from "../../contracts/estamora/shape.ts";
import { validateI128String } from "../../contracts/estamora/token.ts";
import { U32_MAX, type Vector, type VectorFixtures, WILDCARD } from "../../contracts/estamora/vector.ts";
import { validateVectorShape } from "../../contracts/estamora/vector-shape.ts";
import type { Json, Path } from "../../core/json.ts";
import type { ValidationError } from "../../core/suite.ts";
import { getAddress } from "../predicates/values.ts";
import { createInitialEnvironment, evaluateArguments } from "./arguments.ts";
import { findExpressions } from "./nodes.ts";
import { checkDuplicates, DeclaredNames, getFirstError, type ValidationErrors } from "./references.ts";
import { createRuleError } from "./rule-errors.ts";

/** Returns the first validation error, or undefined if `value` is a vector that can run under `profile`. */
export function validateVector(value: Json, profile: Profile): ValidationError | undefined {
  return validateVectorShape(value) ?? getFirstError(getVectorErrors(value as Vector, profile));
}

/** For a valid vector, returns undefined only if it is a wildcard vector whose method is not in `profile`. */
export function findMethod(vector: Vector, profile: Profile): Method | undefined {
  return profile.methods.find(({ id }) => id === vector.method);
}

function* getVectorErrors(vector: Vector, profile: Profile): ValidationErrors {
  const isWildcard = vector.profile === WILDCARD;
  const version = isWildcard ? SPEC_VERSION : profile.version;
  if (!isWildcard && vector.profile !== profile.id) yield createRuleError(["profile"], "profileMismatch", profile.id);
  if (vector.profile_version !== version) yield createRuleError(["profile_version"], "profileMismatch", version);
  if (isWildcard && vector.expected.failure !== undefined)
    yield createRuleError(["expected", "failure"], "wildcardFailure");
  const actors = new DeclaredNames(
    "actor",
    vector.fixtures.actors.map(({ name }) => name),
  );
  yield* getActorErrors(vector, actors);
  yield* getRangeErrors(vector.fixtures);
  const method = findMethod(vector, profile);
  if (method !== undefined) {
    yield* getInputErrors(vector, method, actors);
    yield* getReferenceErrors(vector, profile);
  } else if (!isWildcard) {
    yield* DeclaredNames.fromIds("method", profile.methods).checkReference(vector.method, "method");
  }
}

function* getActorErrors(vector: Vector, actors: DeclaredNames): ValidationErrors {
  const { fixtures, authorization } = vector;
  yield* checkDuplicates(fixtures.actors, "name", "fixtures", "actors");
  yield* actors.checkKeyReferences(fixtures.balances, "fixtures", "balances");
  for (const [index, { from, spender }] of fixtures.allowances.entries()) {
    yield* actors.checkReference(from, "fixtures", "allowances", index, "from");
    yield* actors.checkReference(spender, "fixtures", "allowances", index, "spender");
  }
  yield* actors.checkKeyReferences(fixtures.authorization, "fixtures", "authorization");
  yield* actors.checkReferences(authorization.actors, "authorization", "actors");
  yield* actors.checkReferences(authorization.substituted_for, "authorization", "substituted_for");
  for (const { node, path } of findExpressions(vector, "actor")) yield* actors.checkReference(node.ref, ...path, "ref");
}

function* getAmountErrors(amount: string | undefined, ...path: Path): ValidationErrors {
  const validationError =
    amount === undefined ? undefined : prefixErrorPath(validateI128String(amount), "fixtures", ...path);
  if (validationError) yield validationError;
}

function* getRangeErrors({ balances, allowances, total_supply, ledger }: VectorFixtures): ValidationErrors {
  for (const [name, amount] of Object.entries(balances)) yield* getAmountErrors(amount, "balances", name);
  for (const [index, { amount, live_until_ledger = 0 }] of allowances.entries()) {
    yield* getAmountErrors(amount, "allowances", index, "amount");
    if (live_until_ledger > U32_MAX)
      yield createRuleError(["fixtures", "allowances", index, "live_until_ledger"], "u32Overflow");
  }
  yield* getAmountErrors(total_supply, "total_supply");
  if (ledger.sequence > U32_MAX) yield createRuleError(["fixtures", "ledger", "sequence"], "u32Overflow");
  if (Date.parse(ledger.timestamp) < 0) yield createRuleError(["fixtures", "ledger", "timestamp"], "beforeEpoch");
}

function* getInputErrors(vector: Vector, method: Method, actors: DeclaredNames): ValidationErrors {
  const names = method.args.map(({ name }) => name);
  yield* new DeclaredNames("argument", names).checkKeyReferences(vector.inputs, "inputs");
  for (const name of names) {
    if (!Object.hasOwn(vector.inputs, name)) yield createRuleError(["inputs"], "missingInput", name);
    if (!["literal", "actor", "input"].includes(vector.inputs[name].kind))
      yield createRuleError(["inputs", name], "computedInput");
  }
  const values = evaluateArguments(method, createInitialEnvironment(vector));
  for (const { name, type } of method.args) {
    const value = values.get(name);
    if (value === undefined) yield createRuleError(["inputs", name], "typeMismatch", formatType(type));
    else yield* actors.checkReference(getAddress(value), "inputs", name);
  }
}

function* getReferenceErrors(vector: Vector, profile: Profile): ValidationErrors {
  const { failure, invariants, events } = vector.expected;
  const methods = DeclaredNames.fromReadableMethods(profile);
  const eventIds = DeclaredNames.fromIds("event", profile.events);
  yield* DeclaredNames.fromIds("failure", profile.failures).checkReference(failure, "expected", "failure");
  yield* DeclaredNames.fromIds("invariant", profile.invariants).checkReferences(invariants, "expected", "invariants");
  yield* eventIds.checkReferences(events.forbidden, "expected", "events", "forbidden");
  for (const [index, { event }] of events.required.entries()) {
    const path = ["expected", "events", "required", index, "event"];
    yield* eventIds.checkReference(event, ...path);
    if (events.forbidden.includes(event)) yield createRuleError(path, "requiredAndForbidden", event);
  }
  for (const { node, path } of findExpressions(vector, "read"))
    yield* methods.checkReference(node.method, ...path, "method");
}
