import { UsageError } from "./core/errors.ts";
import { cloneJson, type Json } from "./core/json.ts";
import type { Pass } from "./core/suite.ts";
import { type MinimizeOptions, minimizeValue, type ShrinkResult, type SignatureFunction } from "./shrink/minimize.ts";
import { getUnshrinkableReason } from "./shrink/validate.ts";

export interface ShrinkOptions<Value> extends MinimizeOptions<Value> {
  /**
   * A JSON Schema. A valid value remains valid, and an invalid value continues to violate the same rule and no other.
   */
  readonly schema?: object | boolean;
}

function validateArguments(value: unknown, getSignature: unknown, evaluationsMax = 1): void {
  const reason = getUnshrinkableReason(value);
  if (reason) throw new UsageError(`Cannot shrink this value: ${reason}.`);
  if (typeof getSignature !== "function") throw new UsageError("shrink requires a function as its second argument.");
  if (!(evaluationsMax >= 1)) throw new UsageError(`evaluationsMax must be at least 1, but is ${evaluationsMax}.`);
}

/**
 * Passes copies to `getSignature`. An exception on a candidate means that it is outside the function's domain; an
 * exception on `start` is rethrown.
 */
function wrapSignatureFunction<Value>(getSignature: SignatureFunction<Value>, start: Value): SignatureFunction<Value> {
  return async (value) => {
    let signature: unknown;
    try {
      signature = await getSignature(cloneJson(value));
    } catch (error) {
      if (Object.is(value, start)) throw error;
    }
    if (signature === undefined || typeof signature === "string") return signature;
    if (!Object.is(value, start)) return undefined;
    throw new UsageError(`getSignature must return a string or undefined, but returned ${String(signature)}.`);
  };
}

async function applySchemaOptions<Value>(start: Value, options: ShrinkOptions<Value>): Promise<MinimizeOptions<Value>> {
  if (options.schema === undefined) return options;
  const [{ compileUserSchema }, { createSchemaShrinkOptions }] = await Promise.all([
    import("../generators/sources/resolve-source.ts"),
    import("../generators/schema/shrink/index.ts"),
  ]);
  const schema = compileUserSchema(options.schema, { keyPath: "schema", directory: process.cwd() });
  const { admits, passes, rank } = createSchemaShrinkOptions(schema, start as Json);
  return {
    ...options,
    admits: (candidate) => admits(candidate) && (options.admits?.(candidate) ?? true),
    passes: [...(options.passes ?? []), ...(passes as unknown as Pass<Value>[])],
    rank: options.rank ?? (rank as MinimizeOptions<Value>["rank"]),
  };
}

/** Returns the simplest value found that has the same signature as `value`. Does not mutate `value`. */
export async function shrink<Value>(
  value: Value,
  getSignature: SignatureFunction<Value>,
  options: ShrinkOptions<Value> = {},
): Promise<ShrinkResult<Value>> {
  validateArguments(value, getSignature, options.evaluationsMax);
  const start = cloneJson(value);
  // The results share nodes with each other until they are cloned.
  return cloneJson(
    await minimizeValue(start, wrapSignatureFunction(getSignature, start), await applySchemaOptions(start, options)),
  );
}
