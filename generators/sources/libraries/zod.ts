/** Converts a schema of Zod 4 or Zod Mini. */
import type * as Zod from "zod/v4/core";
import type { Json } from "../../../src/core/json.ts";
import { JSON_SCHEMA_TARGET, loadProjectPackage, narrowBound, TypePlaceholders, type ValueType } from "./library.ts";

const FORMAT_RANGES: Readonly<Record<string, readonly bigint[]>> = {
  int64: [-(2n ** 63n), 2n ** 63n - 1n],
  uint64: [0n, 2n ** 64n - 1n],
};

/** The members of Zod's definitions of types and checks that describe a value type. */
interface Definition {
  readonly type: string;
  readonly check?: string;
  readonly checks?: readonly { readonly _zod: { readonly def: Definition } }[];
  readonly [member: string]: unknown;
}

function applyCheck(type: ValueType, { check, value, inclusive, format, minimum, maximum, size }: Definition): void {
  const [min, max] = FORMAT_RANGES[format as string] ?? [minimum ?? size, maximum ?? size];
  if (min !== undefined) narrowBound(type, "minimum", min);
  if (max !== undefined) narrowBound(type, "maximum", max);
  if (check === "greater_than") narrowBound(type, "minimum", value, !inclusive);
  if (check === "less_than") narrowBound(type, "maximum", value, !inclusive);
}

export function convertZodSchema(root: object, directory: string): Json {
  if (!("_zod" in root)) throw new Error('Zod 3 has no conversion to JSON Schema (import "zod/v4" instead)');
  const placeholders = new TypePlaceholders();

  function convertValueType({ zodSchema: { _zod: internals } }: { zodSchema: Zod.$ZodType }): object {
    const definition = internals.def as unknown as Definition;
    const className = (internals.bag.Class as { name: string } | undefined)?.name;
    // For these types, allow any JSON value and rely on `validate` to filter it.
    if (!className && ["custom", "transform", "catch", "default", "prefault"].includes(definition.type)) return {};
    const type: ValueType = {
      name: className ?? definition.type,
      literals: definition.values as unknown[],
      children: [definition.keyType, definition.valueType].flatMap((child) =>
        child ? [placeholders.embedSchema(convertSchema(child))] : [],
      ),
    };
    for (const check of [definition, ...(definition.checks ?? []).map(({ _zod }) => _zod.def)]) applyCheck(type, check);
    return placeholders.createPlaceholder(type);
  }

  function convertSchema(schema: object): unknown {
    const options = { target: JSON_SCHEMA_TARGET, io: "input", unrepresentable: convertValueType };
    const { jsonSchema } = (schema as Zod.$ZodType)["~standard"] as Partial<Zod.ZodStandardSchemaWithJSON<object>>;
    // Zod Mini omits the converter.
    return jsonSchema
      ? jsonSchema.input({ target: JSON_SCHEMA_TARGET, libraryOptions: options })
      : loadProjectPackage<typeof Zod>("zod/v4/core", directory).toJSONSchema(schema as never, options as never);
  }

  return placeholders.resolvePlaceholders(convertSchema(root));
}
