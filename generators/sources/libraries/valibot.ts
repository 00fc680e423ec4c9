/** Converts a Valibot schema, with Valibot's own converter. */
import { createRequire } from "node:module";
import type * as Converter from "@valibot/to-json-schema";
import type { Json } from "../../../src/core/json.ts";
import { JSON_SCHEMA_TARGET, narrowBound, TypePlaceholders } from "./library.ts";

/** Matches the schema types that are converted to value types or rejected, instead of accepting any JSON value. */
const VALUE_TYPE = /^(?:undefined|void|nan|bigint|date|set|map|instance|function|symbol|promise|blob|file)$/;
const BOUND_ACTION = /^(?:(min|gt|max|lt)_)?(?:value|size|length)$/;

/** The members of Valibot's schemas and actions that describe a value type. */
interface Definition {
  readonly type: string;
  readonly class?: { readonly name: string };
  readonly key?: object;
  readonly value?: object;
  readonly literal?: unknown;
  readonly requirement?: unknown;
}

export function convertValibotSchema(root: object): Json {
  const { toJsonSchema } = createRequire(import.meta.url)("@valibot/to-json-schema") as typeof Converter;
  const placeholders = new TypePlaceholders();

  function convertValueType({ type, class: valueClass, key, value, literal }: Definition): object | undefined {
    if (typeof literal === "bigint") return placeholders.createPlaceholder({ name: "literal", literals: [literal] });
    if (!VALUE_TYPE.test(type)) return undefined;
    const children = [key, value].flatMap((child) => (child ? [placeholders.embedSchema(convertSchema(child))] : []));
    return placeholders.createPlaceholder({ name: valueClass?.name ?? type, children });
  }

  function applyAction({ type: actionType, requirement }: Definition, jsonSchema: object): undefined {
    const type = placeholders.getType(jsonSchema);
    const [isBound, relation] = BOUND_ACTION.exec(actionType) ?? [];
    if (!type || !isBound) return;
    if (relation !== "max" && relation !== "lt") narrowBound(type, "minimum", requirement, relation === "gt");
    if (relation !== "min" && relation !== "gt") narrowBound(type, "maximum", requirement, relation === "lt");
  }

  function convertSchema(schema: object): unknown {
    return toJsonSchema(schema as never, {
      target: JSON_SCHEMA_TARGET,
      typeMode: "input",
      errorMode: "ignore",
      overrideSchema: ({ valibotSchema }) => convertValueType(valibotSchema),
      overrideAction: ({ valibotAction, jsonSchema }) => applyAction(valibotAction, jsonSchema),
    });
  }

  return placeholders.resolvePlaceholders(convertSchema(root));
}
