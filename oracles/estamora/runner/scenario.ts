/** Reference model of the scenario for a vector: its call, its reads, and the worlds built from the read results. */
import type { CaseWorld, TaggedValue, ValueExpr } from "../../../src/contracts/estamora/expressions.ts";
import { type Behavior, formatType, type Method, type Profile } from "../../../src/contracts/estamora/profile.ts";
import type { Invocation, InvocationResult, Scenario } from "../../../src/contracts/estamora/token.ts";
import type { Vector } from "../../../src/contracts/estamora/vector.ts";
import { type Json, listNodes, type Path } from "../../../src/core/json.ts";
import { createScope, evaluateExpr, isAbort, type ModelWorld, type Scope } from "../expressions.ts";
import { type ModelValue, toBoolean, toInteger, toModelValue } from "../values.ts";

export interface ModelRead {
  readonly method: Method;
  readonly args: readonly ModelValue[];
  /** The label of the read in a check id, such as `allowance/alice/bob`. */
  readonly label: string;
}

/** Returns the half-open range of an integer type, or undefined for any other type. */
export function getIntegerRange(type: string): [min: bigint, limit: bigint] | undefined {
  const match = /^([iu])(32|64|128|256)$/.exec(type === "timepoint" || type === "duration" ? "u64" : type);
  if (!match) return undefined;
  const size = 2n ** BigInt(match[2]);
  return match[1] === "u" ? [0n, size] : [-size / 2n, size / 2n];
}

/** Converts `value` to `type`. Returns undefined if that is impossible. */
export function convertValue(value: ModelValue, type: string): ModelValue | undefined {
  if (/^(?:muxed_)?address$/.test(type)) return "text" in value ? { type: "address", text: value.text } : undefined;
  if (type === "string" || type === "symbol") return value.type === "text" ? value : undefined;
  const [bool, integer, range] = [toBoolean(value), toInteger(value), getIntegerRange(type)];
  if (type === "bool" && bool !== undefined) return { type: "bool", bool };
  const isInRange = integer !== undefined && range !== undefined && range[0] <= integer && integer < range[1];
  return isInRange ? { type: "integer", integer } : undefined;
}

/** Converts `value`, which must be a valid call argument, to its JSON encoding. */
function toTaggedValue(value: ModelValue): TaggedValue {
  if (value.type === "integer") return { integer: String(value.integer) };
  if (value.type === "bool") return { bool: value.bool };
  return { [value.type]: (value as { text: string }).text } as TaggedValue;
}

function toInvocation({ method, args }: Omit<ModelRead, "label">): Invocation {
  return { method: method.name, args: args.map(toTaggedValue) };
}

export function toAddress(text: string): ModelValue {
  return { type: "address", text };
}

export function listExpressions<Kind extends ValueExpr["kind"]>(
  root: unknown,
  kind: Kind,
): { expr: Extract<ValueExpr, { kind: Kind }>; path: Path }[] {
  return listNodes(root as Json)
    .filter(({ value }) => (value as ValueExpr | null)?.kind === kind)
    .map(({ value, path }) => ({ expr: value as Extract<ValueExpr, { kind: Kind }>, path }));
}

function createWorld({ fixtures }: Vector, observations: ModelWorld["observations"]): ModelWorld {
  const world: CaseWorld = { balances: {}, allowances: fixtures.allowances, ledger_sequence: fixtures.ledger.sequence };
  return { ...world, observations };
}

/** Returns the value of `expr` before the token is called, or undefined if it is an error or needs the token. */
export function evaluateStaticExpression(expr: ValueExpr, vector: Vector): ModelValue | undefined {
  const world = createWorld(vector, { readMethod: () => undefined, listMembers: () => undefined });
  const result = evaluateExpr(expr, createScope({ inputs: vector.inputs, before: world, after: world }));
  return isAbort(result) ? undefined : result;
}

export function evaluateArgument(vector: Vector, { name, type }: Method["args"][number]): ModelValue | undefined {
  const value = evaluateStaticExpression(vector.inputs[name], vector);
  return value && convertValue(value, formatType(type));
}

/** Returns undefined unless `name` is a read-only method, and `args` have exactly the types of its parameters. */
export function resolveRead(
  profile: Profile,
  name: string,
  args: readonly (ModelValue | undefined)[],
): ModelRead | undefined {
  const [method] = (["name", "id"] as const).flatMap((field) => profile.methods.filter((item) => item[field] === name));
  if (method?.mutability !== "readonly" || method.args.length !== args.length) return undefined;
  const values = args.filter((value) => value !== undefined);
  const isWellTyped = method.args.every(
    ({ type }, index) =>
      values.length === args.length && convertValue(values[index], formatType(type))?.type === values[index].type,
  );
  if (!isWellTyped) return undefined;
  const labels = values.map((value) => (value.type === "address" ? value.text : JSON.stringify(toTaggedValue(value))));
  return { method, args: values, label: [method.id, ...labels].join("/") };
}

/** The scenario of a valid vector whose method is in the profile. */
export class ScenarioModel {
  readonly vector: Vector;
  readonly profile: Profile;
  readonly method: Method;
  readonly args: ReadonlyMap<string, ModelValue>;
  readonly signers: readonly string[];
  /** The behavior rules for the vector's method, outcome and failure. */
  readonly rules: readonly Behavior[];
  readonly reads: readonly ModelRead[];
  private readonly sets: ReadonlyMap<string, readonly (ModelRead | undefined)[]>;

  constructor(vector: Vector, profile: Profile, method: Method) {
    const { fixtures, expected, authorization } = vector;
    const actors = fixtures.actors.map(({ name }) => name);
    this.vector = vector;
    this.profile = profile;
    this.method = method;
    this.args = new Map(method.args.map((item) => [item.name, evaluateArgument(vector, item) as ModelValue]));
    this.signers = { accepted: actors, not_required: [], rejected: authorization.actors }[authorization.expected];
    this.rules = profile.behaviors
      .filter((rule) => rule.method === method.id && rule.kind === expected.outcome)
      .filter((rule) => expected.failure === undefined || rule.expect_failures.includes(expected.failure));
    const resolveAddressRead = (name: string, ...addresses: string[]): ModelRead | undefined =>
      resolveRead(profile, name, addresses.map(toAddress));
    this.sets = new Map([
      ["balances", actors.map((actor) => resolveAddressRead("balance", actor))],
      ["allowances", fixtures.allowances.map(({ from, spender }) => resolveAddressRead("allowance", from, spender))],
    ]);
    const namedReads = listExpressions([expected, vector.assertions, this.rules, profile.invariants], "read").map(
      ({ expr }) =>
        resolveRead(
          profile,
          expr.method,
          expr.args.map((argument) => evaluateStaticExpression(argument, vector)),
        ),
    );
    const reads = [...this.sets.values(), namedReads].flat().filter((read) => read !== undefined);
    this.reads = [...new Map(reads.map((read) => [read.label, read])).values()];
  }

  /** Returns the expected scenario. A runner may list the reads in a different order. */
  toScenario(): Scenario {
    const { ledger, balances, allowances } = this.vector.fixtures;
    return {
      ledger,
      seed: {
        balances,
        allowances: allowances.map((entry) => ({
          ...entry,
          live_until_ledger: entry.live_until_ledger ?? 2 ** 32 - 1,
        })),
      },
      call: { ...toInvocation({ method: this.method, args: [...this.args.values()] }), signers: this.signers },
      reads: this.reads.map(toInvocation),
    };
  }

  /** `before` and `after` map the label of each read to its result. */
  createScope(before: ReadonlyMap<string, InvocationResult>, after: ReadonlyMap<string, InvocationResult>): Scope {
    const [beforeWorld, afterWorld] = [before, after].map((results) => {
      const getValue = (read: ModelRead | undefined): ModelValue | undefined => {
        const result = read && results.get(read.label);
        if (!read || result?.kind !== "returned") return undefined;
        const value = toModelValue(result.value);
        return convertValue(value, formatType(read.method.returns.type)) ?? value;
      };
      return createWorld(this.vector, {
        readMethod: (name, args) => getValue(resolveRead(this.profile, name, args)),
        listMembers: (setName) => {
          const members = this.sets.get(setName)?.map(getValue);
          return members?.includes(undefined) ? undefined : (members as ModelValue[] | undefined);
        },
      });
    });
    return createScope({ inputs: this.vector.inputs, before: beforeWorld, after: afterWorld });
  }
}
