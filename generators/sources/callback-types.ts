/** Compiles function types to the schemas of the callbacks of `src/core/callbacks.ts`. */
import { type Signature, TypeFlags } from "typescript/sync";
import type { Json, JsonObject } from "../../src/core/json.ts";
import { NO_BOUNDARIES_KEYWORD } from "../schema/boundaries/schedule.ts";
import { createTaggedSchema } from "../value-schemas.ts";
import { createTupleSchema } from "./common-schemas.ts";
import type { Annotation } from "./jsdoc.ts";
import type { TypeCompiler } from "./type-compiler.ts";

const CALLBACK_RESULT_COUNT_MAX = 4;
const CALLBACK_ARITY_MAX = 3;

/**
 * A callback that takes two values of one type and returns a number or a boolean is generated as a consistent
 * comparator or equivalence, because correct algorithms may disagree on an inconsistent one.
 */
export function compileCallback(compiler: TypeCompiler, signature: Signature, { name }: Annotation): Json {
  const { checker } = compiler;
  const returnType = signature.getReturnType();
  const parameterTypes = signature.getParameters().map((parameter) => checker.getTypeOfSymbol(parameter));
  const isRelation = parameterTypes.length === 2 && parameterTypes[0].id === parameterTypes[1].id;
  if (isRelation && returnType.flags & TypeFlags.Number)
    return createTaggedSchema("$Function", { enum: ["ascending", "descending"] });
  if (isRelation && returnType.flags & TypeFlags.Boolean)
    return createTaggedSchema("$Function", {
      enum: ["equals", "lessThan"].slice(0, /less|before|compar/i.test(name) ? 2 : 1),
    });
  const arity = signature.hasRestParameter ? CALLBACK_ARITY_MAX : parameterTypes.length;
  if (returnType.flags & TypeFlags.Void) return createCallbackSchema(arity);
  const tableSchema = createCallbackSchema(arity, compiler.compileType(returnType, { name, keywords: {} }));
  const allowsIdentity =
    parameterTypes.length > 0 &&
    !signature.hasRestParameter &&
    checker.isTypeAssignableTo(parameterTypes[0], returnType);
  return allowsIdentity
    ? { anyOf: [createTaggedSchema("$Function", { const: "identity" }), tableSchema] }
    : tableSchema;
}

/** `result` is undefined for a callback that returns nothing. */
export function createCallbackSchema(arity: number, result?: Json): JsonObject {
  const results: JsonObject = result
    ? { type: "array", items: result, minItems: 1, maxItems: arity === 0 ? 1 : CALLBACK_RESULT_COUNT_MAX }
    : { const: [] };
  const payload = createTupleSchema([{ const: arity }, results], 2);
  return { ...createTaggedSchema("$Function", payload), [NO_BOUNDARIES_KEYWORD]: true };
}
