/**
 * Reference model of the rules beyond the JSON Schemas. Each function returns the JSON pointer of every violation, and
 * a runner may report any one of them.
 */
import type { ValueExpr } from "../../../src/contracts/estamora/expressions.ts";
import { formatType, type Method, type Profile } from "../../../src/contracts/estamora/profile.ts";
import type { Vector } from "../../../src/contracts/estamora/vector.ts";
import { validateVectorShape } from "../../../src/contracts/estamora/vector-shape.ts";
import { type Json, type Path, toPointer } from "../../../src/core/json.ts";
import { isI128, toInteger } from "../values.ts";
import { evaluateArgument, evaluateStaticExpression, getIntegerRange, listExpressions } from "./scenario.ts";

const U32_LIMIT = 2 ** 32;

/** Selects nodes of one document by pointer patterns, in which `*` matches any one segment. */
class ViolationCollector {
  readonly pointers: string[] = [];
  private readonly root: Json;

  constructor(root: unknown) {
    this.root = root as Json;
  }

  /** Records each node that matches `pattern` and for which `isViolation` returns true. */
  forbidNodes<Node>(pattern: string, isViolation: (node: Node, key: string) => unknown): void {
    for (const { value, path } of this.selectNodes(pattern))
      if (isViolation(value as Node, String(path.at(-1)))) this.pointers.push(toPointer(path));
  }

  requireDeclaredNames(names: readonly string[], ...patterns: string[]): void {
    for (const pattern of patterns) this.forbidNodes<string>(pattern, (name) => !names.includes(name));
  }

  /** Requires `field` to be unique among the items of each array that matches `pattern`. */
  requireUniqueField(pattern: string, field: string): void {
    for (const { value, path } of this.selectNodes(pattern)) {
      const keys = (value as Record<string, Json>[]).map((item) => item[field]);
      for (const [index, key] of keys.entries())
        if (keys.indexOf(key) < index) this.pointers.push(toPointer([...path, index, field]));
    }
  }

  requireReadableMethods({ methods }: Profile): void {
    for (const { expr, path } of listExpressions(this.root, "read")) {
      if (!methods.some(({ id, name }) => expr.method === name || expr.method === id))
        this.pointers.push(toPointer([...path, "method"]));
    }
  }

  private selectNodes(pattern: string): { value: Json; path: Path }[] {
    let nodes = [{ value: this.root, path: [] as Path }];
    for (const segment of pattern.split("/").slice(1)) {
      nodes = nodes.flatMap(({ value, path }) =>
        Object.entries(value ?? {})
          .filter(([key, child]) => child !== undefined && (segment === "*" || segment === key))
          .map(([key, child]) => ({ value: child as Json, path: [...path, key] })),
      );
    }
    return nodes;
  }
}

function listIds(entries: readonly { readonly id: string }[]): string[] {
  return entries.map(({ id }) => id);
}

export function findProfileViolations(profile: Profile): string[] {
  const { methods, authorization_rules, events, behaviors, invariants, failures } = profile;
  const collector = new ViolationCollector(profile);
  for (const section of Object.keys({ methods, authorization_rules, events, behaviors, invariants, failures }))
    collector.requireUniqueField(`/${section}`, "id");
  collector.requireUniqueField("/methods/*/args", "name");
  collector.requireUniqueField("/events/*/topics", "index");

  collector.requireDeclaredNames(
    listIds(methods),
    "/authorization_rules/*/methods/*",
    "/behaviors/*/method",
    "/failures/*/methods/*",
  );
  collector.requireDeclaredNames([...listIds(methods), "*"], "/invariants/*/scope/methods/*");
  collector.requireDeclaredNames(listIds(authorization_rules), "/methods/*/authorization/*");
  collector.requireDeclaredNames(listIds(behaviors), "/methods/*/behaviors/*");
  collector.requireDeclaredNames(listIds(invariants), "/events/*/correlations/*", "/behaviors/*/invariants/*");
  collector.requireDeclaredNames(
    listIds(events),
    ...[
      "/methods/*/events/*",
      "/events/*/ordering/*/before",
      "/behaviors/*/expect_events/*",
      "/behaviors/*/forbid_events/*",
    ],
  );
  collector.requireDeclaredNames(
    listIds(failures),
    ...["/methods/*/failures/*", "/behaviors/*/expect_failures/*"],
    ...["/authorization_rules/*/unauthorized/failure", "/authorization_rules/*/wrong_actor/failure"],
  );
  collector.requireReadableMethods(profile);

  for (const [index, { methods: ids, coverage }] of authorization_rules.entries()) {
    const names = methods.flatMap(({ id, args }) => (ids.includes(id) ? args.map(({ name }) => name) : []));
    collector.requireDeclaredNames(names, `/authorization_rules/${index}/actor/argument`);
    collector.forbidNodes(
      `/authorization_rules/${index}/coverage/arguments`,
      () => coverage.mode === "exact" && !coverage.arguments.length,
    );
  }
  for (const [index, { id, requirement, cardinality }] of events.entries()) {
    collector.forbidNodes(`/events/${index}/cardinality`, () => cardinality.max < cardinality.min);
    collector.forbidNodes(`/events/${index}/cardinality/min`, (min) => requirement === "forbidden" && min !== 0);
    collector.forbidNodes(`/events/${index}/ordering/*/before`, (other) => other === id);
  }
  for (const [index, { kind, expect_events, expect_failures }] of behaviors.entries()) {
    collector.forbidNodes<string[]>(
      `/behaviors/${index}/forbid_events`,
      (ids) => !new Set(ids).isDisjointFrom(new Set(expect_events)),
    );
    collector.forbidNodes(
      `/behaviors/${index}/expect_failures`,
      () => (kind === "success") !== (expect_failures.length === 0),
    );
  }
  return collector.pointers;
}

function collectInputViolations(
  collector: ViolationCollector,
  vector: Vector,
  method: Method,
  actors: readonly string[],
): void {
  collector.forbidNodes("/inputs/*", (_, name) => !method.args.some((parameter) => parameter.name === name));
  for (const parameter of method.args) {
    collector.forbidNodes<object>("/inputs", (inputs) => !Object.hasOwn(inputs, parameter.name));
    collector.forbidNodes<ValueExpr>(`/inputs/${parameter.name}`, ({ kind }) => {
      const value = /^(?:literal|actor|input)$/.test(kind) ? evaluateArgument(vector, parameter) : undefined;
      return value === undefined || (value.type === "address" && !actors.includes(value.text));
    });
  }
}

export function findVectorViolations(value: Json, profile: Profile): string[] {
  const shapeError = validateVectorShape(value);
  if (shapeError) return [toPointer(shapeError.path)];
  const vector = value as Vector;
  const collector = new ViolationCollector(vector);
  const isWildcard = vector.profile === "*";
  collector.requireDeclaredNames([profile.id, "*"], "/profile");
  collector.requireDeclaredNames([isWildcard ? "1.0" : profile.version], "/profile_version");
  collector.forbidNodes("/expected/failure", () => isWildcard);

  const actors = vector.fixtures.actors.map(({ name }) => name);
  collector.requireUniqueField("/fixtures/actors", "name");
  for (const field of ["balances", "authorization"])
    collector.forbidNodes(`/fixtures/${field}/*`, (_, name) => !actors.includes(name));
  collector.requireDeclaredNames(
    actors,
    ...[
      "/fixtures/allowances/*/from",
      "/fixtures/allowances/*/spender",
      "/authorization/actors/*",
      "/authorization/substituted_for/*",
    ],
    ...listExpressions(vector, "actor").map(({ path }) => toPointer([...path, "ref"])),
  );
  for (const pattern of ["/fixtures/balances/*", "/fixtures/allowances/*/amount", "/fixtures/total_supply"])
    collector.forbidNodes<string>(pattern, (amount) => amount === "-0" || !isI128(BigInt(amount)));
  for (const pattern of ["/fixtures/ledger/sequence", "/fixtures/allowances/*/live_until_ledger"])
    collector.forbidNodes<number>(pattern, (ledger) => ledger >= U32_LIMIT);
  collector.forbidNodes<string>(
    "/fixtures/ledger/timestamp",
    (timestamp) => new Date(timestamp).getUTCFullYear() < 1970,
  );

  const method = profile.methods.find(({ id }) => id === vector.method);
  collector.forbidNodes("/method", () => !method && !isWildcard);
  if (!method) return collector.pointers;
  collectInputViolations(collector, vector, method, actors);
  collector.requireDeclaredNames(listIds(profile.failures), "/expected/failure");
  collector.requireDeclaredNames(listIds(profile.invariants), "/expected/invariants/*");
  collector.requireDeclaredNames(
    listIds(profile.events),
    "/expected/events/forbidden/*",
    "/expected/events/required/*/event",
  );
  collector.forbidNodes<string>("/expected/events/required/*/event", (id) =>
    vector.expected.events.forbidden.includes(id),
  );
  collector.requireReadableMethods(profile);
  return collector.pointers;
}

/**
 * Returns the violations of the additional rules for a vector in a bundle. `vector` must be valid, and `method` must be
 * its method.
 */
export function findBundleViolations(vector: Vector, profile: Profile, method: Method): string[] {
  const collector = new ViolationCollector(vector);
  collector.forbidNodes("/profile", (id) => id === "*");
  collector.forbidNodes("/expected/failure_category", () => true);
  const typedPointers = [
    ...method.args.map(({ name, type }) => [`/inputs/${name}`, formatType(type)]),
    ["/expected/returns", formatType(method.returns.type)],
  ];
  for (const [pointer, type] of typedPointers) {
    collector.forbidNodes<ValueExpr>(pointer, (expr) => {
      if (!getIntegerRange(type)) return type === "void" || (type.endsWith("address") && expr.kind === "literal");
      const literal = expr.kind === "literal" ? evaluateStaticExpression(expr, vector) : undefined;
      return expr.kind === "actor" || (literal && toInteger(literal) === undefined);
    });
  }
  for (const [index, { event }] of vector.expected.events.required.entries()) {
    const { topics, data } = profile.events.find(({ id }) => id === event) as Profile["events"][number];
    const pointer = `/expected/events/required/${index}`;
    collector.forbidNodes<Json[]>(`${pointer}/topics`, ({ length }) => length !== topics.length);
    collector.forbidNodes<Json[]>(
      `${pointer}/data`,
      ({ length }) => length > data.fields.length || length < data.fields.filter((field) => !field.optional).length,
    );
  }
  return collector.pointers;
}
