/** Evaluates the Common Expression Language rules of `x-kubernetes-validations`. */
import { createRequire } from "node:module";
import { isIP } from "node:net";
import type * as Cel from "@marcbachmann/cel-js";
import { getValueAt, isArray, isObject, type Json, type JsonObject } from "../../../src/core/json.ts";
import { isForeignPattern, translatePattern } from "./foreign-patterns.ts";

const RESERVED_WORD =
  /^(?:true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)$/;
const NAME_ESCAPES: Readonly<Record<string, string>> = {
  __: "__underscores__",
  ".": "__dot__",
  "-": "__dash__",
  "/": "__slash__",
};

export interface CelRule {
  readonly syntax: Cel.ASTNode;
  /** Returns true if `value` satisfies the rule. An evaluation error, such as a missing field, is a violation. */
  test(value: Json): boolean;
}

let environment: Cel.Environment | undefined;
const regexes = new Map<string, RegExp>();

function matchesRe2(value: string, pattern: string): boolean {
  const compilePattern = (): RegExp =>
    isForeignPattern(pattern) ? new RegExp(translatePattern(pattern, false), "u") : new RegExp(pattern);
  return regexes.getOrInsertComputed(pattern, compilePattern).test(value);
}

function isCidr(value: string): boolean {
  const [, address = "", prefixLength] = /^(.*)\/(0|[1-9]\d*)$/.exec(value) ?? [];
  return isIP(address) !== 0 && Number(prefixLength) <= (isIP(address) === 4 ? 32 : 128);
}

/** Despite their declared type, `items` may be bigints or strings. */
function sortItems(items: readonly number[]): number[] {
  return items.toSorted((left, right) => Number(left > right) - Number(left < right));
}

/** Creates a CEL environment with the standard functions and the simple Kubernetes extensions. */
function createEnvironment(): Cel.Environment {
  const { Environment }: typeof Cel = createRequire(import.meta.url)("@marcbachmann/cel-js");
  return new Environment({ enableOptionalTypes: true, homogeneousAggregateLiterals: false })
    .registerVariable("self", "dyn")
    .registerFunction("string.matchesRe2(string): bool", matchesRe2)
    .registerFunction("isIP(string): bool", (value) => isIP(value) !== 0)
    .registerFunction("isCIDR(string): bool", isCidr)
    .registerFunction("isURL(string): bool", (value) => URL.canParse(value) || value.startsWith("/"))
    .registerFunction("string.replace(string, string): string", (value, search, replacement) =>
      value.split(search).join(replacement),
    )
    .registerFunction("list.isSorted(): bool", (items: number[]) =>
      items.every((item, index) => index === 0 || items[index - 1] <= item),
    )
    .registerFunction("list.sum(): dyn", (items: bigint[]) =>
      items.length === 0 ? 0n : items.reduce((sum, item) => sum + item),
    )
    .registerFunction("list.min(): dyn", (items: number[]) => sortItems(items)[0])
    .registerFunction("list.max(): dyn", (items: number[]) => sortItems(items).at(-1));
}

/** Returns the identifier by which a rule accesses the property `name`. */
export function toCelName(name: string): string {
  return RESERVED_WORD.test(name) ? `__${name}__` : name.replace(/__|[./-]/g, (separator) => NAME_ESCAPES[separator]);
}

/** Converts `value` to the CEL type of `schema`. As in the API server, defaults are applied and null fields removed. */
function toCelValue(value: Json, schema: Json | undefined): unknown {
  const { type, format, items, properties, additionalProperties } = (isObject(schema) ? schema : {}) as JsonObject;
  if (typeof value === "number") return type !== "number" && Number.isInteger(value) ? BigInt(value) : value;
  if (typeof value === "string") {
    if (format === "duration") return environment?.evaluate("duration(self)", { self: value });
    return format === "date-time" || format === "date" ? new Date(value) : value;
  }
  if (isArray(value)) return value.map((item) => toCelValue(item, items));
  if (!isObject(value)) return value;
  if (!isObject(properties))
    return new Map(Object.entries(value).map(([key, child]) => [key, toCelValue(child, additionalProperties)]));
  const fields = new Map<string, unknown>();
  for (const name of new Set([...Object.keys(properties), ...Object.keys(value)])) {
    const child = getValueAt(value, [name]) ?? getValueAt(properties, [name, "default"]) ?? null;
    if (child === null) continue;
    const converted = toCelValue(child, getValueAt(properties, [name]));
    fields.set(toCelName(name), converted);
    if (RESERVED_WORD.test(name)) fields.set(name, converted);
  }
  return fields;
}

/** Returns the rule for values of `schema`, or the reason that `source` cannot be evaluated. */
export function compileCelRule(source: string, schema: Json): CelRule | string {
  environment ??= createEnvironment();
  // The library's `matches` takes ECMA-262 patterns.
  const expression = source.replaceAll(".matches(", ".matchesRe2(");
  const { error } = environment.check(expression);
  if (error) return error.summary;
  const evaluateRule = environment.parse(expression);
  return {
    syntax: evaluateRule.ast,
    test(value) {
      try {
        return value === null || evaluateRule({ self: toCelValue(value, schema) }) === true;
      } catch {
        return false;
      }
    },
  };
}
