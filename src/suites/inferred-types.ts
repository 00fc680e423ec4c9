/** The types of the values that schemas and arbitraries describe. */
import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Arbitrary } from "fast-check";

// The directive is a JSDoc comment, because only those are copied to the declarations.
// biome-ignore lint/suspicious/noTsIgnore: there is no error where TypeBox is installed
/** @ts-ignore TypeBox is installed only in the projects that use it. */
type TypeBoxValue<Schema> = import("typebox").StaticDecode<Schema & {}>;
// biome-ignore lint/suspicious/noExplicitAny: a JSON Schema has no static type, so the subject's own annotation applies
type Unchecked = any;

export type TypeBoxType = { readonly "~kind": string };
export type EffectSchema = { readonly "~effect/Schema/Schema": unknown; readonly Type: unknown };

/** A JSON Schema, a schema file, the schema of a validation library, or an arbitrary. */
export type ParameterSpec = object | boolean | string;
/** One spec for each parameter, or one spec of the whole array of arguments. */
export type ParameterList = readonly ParameterSpec[] | ParameterSpec;

export type InferValue<Spec> =
  Spec extends Arbitrary<infer Value>
    ? Value
    : Spec extends EffectSchema
      ? Spec["Type"]
      : Spec extends StandardSchemaV1
        ? StandardSchemaV1.InferOutput<Spec>
        : Spec extends TypeBoxType
          ? TypeBoxValue<Spec>
          : Unchecked;

export type InferArguments<List> = List extends readonly unknown[]
  ? { -readonly [Index in keyof List]: InferValue<List[Index]> }
  : Extract<InferValue<List>, readonly unknown[]>;

/** A case of a `stateful` suite, as its hooks receive it. */
export interface DecodedSequence {
  readonly constructorArguments: readonly Unchecked[];
  readonly calls: readonly { readonly method: string; readonly arguments: readonly Unchecked[] }[];
}
