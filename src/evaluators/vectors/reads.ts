/** The reads of one scenario, and the worlds built from their results. */
import type { TaggedValue } from "../../contracts/estamora/expressions.ts";
import { findReadMethod, formatType, type Method, type Profile } from "../../contracts/estamora/profile.ts";
import type { Invocation, InvocationResult } from "../../contracts/estamora/token.ts";
import type { VectorFixtures } from "../../contracts/estamora/vector.ts";
import type { World } from "../predicates/environment.ts";
import { fromTaggedValue, getAddress, type Value } from "../predicates/values.ts";
import { coerceValue } from "./arguments.ts";

export interface Read {
  readonly method: Method;
  readonly args: readonly Value[];
  readonly key: string;
  /** Index in `Scenario.reads`, and in the transcript's `before` and `after`. */
  readonly index: number;
}

function toTaggedValue(value: Value): TaggedValue {
  if (typeof value === "bigint") return { integer: String(value) };
  if (typeof value === "string") return { text: value };
  return typeof value === "boolean" ? { bool: value } : value;
}

export function createInvocation(method: Method, args: readonly Value[]): Invocation {
  return { method: method.name, args: args.map(toTaggedValue) };
}

/** Keys are unique among valid argument arrays, because an actor name contains no slash or brace. */
export function getReadKey(methodId: string, args: readonly Value[]): string {
  return args.reduce<string>(
    (key, value) => `${key}/${getAddress(value) ?? JSON.stringify(toTaggedValue(value))}`,
    methodId,
  );
}

/** Read arguments are never coerced: a Text is not accepted as an address or an integer. */
function acceptsArguments({ args: declared }: Method, args: readonly Value[]): boolean {
  const matchesType = (value: Value, index: number): boolean =>
    typeof coerceValue(value, formatType(declared[index].type)) === typeof value;
  return args.length === declared.length && args.every(matchesType);
}

/** Coerces the result to the return type, so that an address returned as a Text can be the argument of another read. */
function getResultValue(result: InvocationResult, method: Method): Value | undefined {
  if (result.kind === "refused") return undefined;
  const value = fromTaggedValue(result.value);
  return coerceValue(value, formatType(method.returns.type)) ?? value;
}

export class ReadList {
  private readonly readsByKey = new Map<string, Read>();
  private readonly sets = new Map<string, readonly (Read | undefined)[]>();
  private readonly profile: Profile;

  /** Registers the members of both resource sets: each actor's balance and each initial allowance. */
  constructor(profile: Profile, { actors, allowances }: VectorFixtures) {
    this.profile = profile;
    const balances = actors.map(({ name }) => this.addRead("balance", [{ address: name }]));
    const pairs = allowances.map(({ from, spender }) =>
      this.addRead("allowance", [{ address: from }, { address: spender }]),
    );
    this.sets.set("balances", balances).set("allowances", pairs);
  }

  /** A read that is ill-typed or not read-only is not registered, and fails when it is evaluated. */
  addRead(nameOrId: string, args: readonly Value[]): Read | undefined {
    const method = findReadMethod(this.profile, nameOrId);
    if (method?.mutability !== "readonly" || !acceptsArguments(method, args)) return undefined;
    const key = getReadKey(method.id, args);
    return this.readsByKey.getOrInsert(key, { method, args, key, index: this.readsByKey.size });
  }

  findRead(nameOrId: string, args: readonly Value[]): Read | undefined {
    const method = findReadMethod(this.profile, nameOrId);
    return method && this.readsByKey.get(getReadKey(method.id, args));
  }

  getReads(): Read[] {
    return [...this.readsByKey.values()];
  }

  createWorld(results: readonly InvocationResult[]): World {
    const values = this.getReads().map(({ method, index }) => getResultValue(results[index], method));
    const getReadValue = (read: Read | undefined): Value | undefined => read && values[read.index];
    const sets = new Map([...this.sets].map(([name, reads]) => [name, reads.map(getReadValue)]));
    return {
      read: (nameOrId, args) => getReadValue(this.findRead(nameOrId, args)),
      members(setName: string): readonly Value[] | undefined {
        const members = sets.get(setName);
        return members?.every((member) => member !== undefined) ? members : undefined;
      },
    };
  }
}
