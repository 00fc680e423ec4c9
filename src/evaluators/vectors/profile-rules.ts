/**
 * Profile rules that the file validators do not express. Each error path starts with the name of a file's top-level
 * array.
 */
import type { AuthorizationRule, Behavior, EventDefinition, Profile } from "../../contracts/estamora/profile.ts";
import { WILDCARD } from "../../contracts/estamora/vector.ts";
import type { Path } from "../../core/json.ts";
import type { ValidationError } from "../../core/suite.ts";
import { findExpressions } from "./nodes.ts";
import { checkDuplicates, DeclaredNames, getFirstError, type ValidationErrors } from "./references.ts";
import { createRuleError } from "./rule-errors.ts";

const COLLECTION_NAMES = ["methods", "authorization_rules", "events", "behaviors", "invariants", "failures"] as const;
type Ids = Readonly<Record<(typeof COLLECTION_NAMES)[number], DeclaredNames>>;

export function validateProfile(profile: Profile): ValidationError | undefined {
  return getFirstError(getProfileErrors(profile));
}

function* getProfileErrors(profile: Profile): ValidationErrors {
  for (const collection of COLLECTION_NAMES) yield* checkDuplicates<"id">(profile[collection], "id", collection);
  const ids = Object.fromEntries(
    COLLECTION_NAMES.map((collection) => [
      collection,
      DeclaredNames.fromIds(`id of ${collection}`, profile[collection]),
    ]),
  ) as Ids;
  for (const [index, method] of profile.methods.entries()) {
    yield* checkDuplicates(method.args, "name", "methods", index, "args");
    yield* ids.authorization_rules.checkReferences(method.authorization, "methods", index, "authorization");
    for (const collection of ["events", "failures", "behaviors"] as const) {
      yield* ids[collection].checkReferences(method[collection], "methods", index, collection);
    }
  }
  for (const [index, rule] of profile.authorization_rules.entries()) {
    yield* getAuthorizationErrors(rule, profile, ids, ["authorization_rules", index]);
  }
  for (const [index, event] of profile.events.entries()) yield* getEventErrors(event, ids, ["events", index]);
  for (const [index, rule] of profile.behaviors.entries()) yield* getBehaviorErrors(rule, ids, ["behaviors", index]);
  const scopes = DeclaredNames.fromIds("id of methods", [...profile.methods, { id: WILDCARD }]);
  for (const [index, { scope }] of profile.invariants.entries()) {
    yield* scopes.checkReferences(scope.methods, "invariants", index, "scope", "methods");
  }
  for (const [index, { methods }] of profile.failures.entries()) {
    yield* ids.methods.checkReferences(methods, "failures", index, "methods");
  }
  const { behaviors, invariants } = profile;
  const readableMethods = DeclaredNames.fromReadableMethods(profile);
  for (const { node, path } of findExpressions({ behaviors, invariants }, "read")) {
    yield* readableMethods.checkReference(node.method, ...path, "method");
  }
}

function* getAuthorizationErrors(rule: AuthorizationRule, profile: Profile, ids: Ids, path: Path): ValidationErrors {
  yield* ids.methods.checkReferences(rule.methods, ...path, "methods");
  for (const field of ["unauthorized", "wrong_actor"] as const) {
    yield* ids.failures.checkReference(rule[field].failure, ...path, field, "failure");
  }
  if (rule.coverage.mode === "exact" && rule.coverage.arguments.length === 0) {
    yield createRuleError([...path, "coverage", "arguments"], "emptyCoverage");
  }
  const coveredMethods = profile.methods.filter(({ id }) => rule.methods.includes(id));
  const names = coveredMethods.flatMap(({ args }) => args.map(({ name }) => name));
  yield* new DeclaredNames("argument", names).checkReference(rule.actor.argument, ...path, "actor", "argument");
}

function* getEventErrors(event: EventDefinition, ids: Ids, path: Path): ValidationErrors {
  const { min, max } = event.cardinality;
  yield* checkDuplicates(event.topics, "index", ...path, "topics");
  if (min > max) yield createRuleError([...path, "cardinality"], "invertedCardinality");
  if (event.requirement === "forbidden" && min > 0)
    yield createRuleError([...path, "cardinality", "min"], "forbiddenMinimum");
  for (const [index, { before }] of event.ordering.entries()) {
    yield* ids.events.checkReference(before, ...path, "ordering", index, "before");
    if (before === event.id) yield createRuleError([...path, "ordering", index, "before"], "selfOrdering");
  }
  yield* ids.invariants.checkReferences(event.correlations, ...path, "correlations");
}

function* getBehaviorErrors(rule: Behavior, ids: Ids, path: Path): ValidationErrors {
  yield* ids.methods.checkReference(rule.method, ...path, "method");
  yield* ids.failures.checkReferences(rule.expect_failures, ...path, "expect_failures");
  yield* ids.events.checkReferences(rule.expect_events, ...path, "expect_events");
  yield* ids.events.checkReferences(rule.forbid_events, ...path, "forbid_events");
  yield* ids.invariants.checkReferences(rule.invariants, ...path, "invariants");
  const conflictingEvent = rule.forbid_events.find((event) => rule.expect_events.includes(event));
  if (conflictingEvent !== undefined)
    yield createRuleError([...path, "forbid_events"], "requiredAndForbidden", conflictingEvent);
  if ((rule.kind === "failure") !== rule.expect_failures.length > 0) {
    yield createRuleError([...path, "expect_failures"], "failureList");
  }
}
