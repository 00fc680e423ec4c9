/** Selects the source of cases for a schema, a schema file or an arbitrary that a user provides. */
import { resolve } from "node:path";
import type { CompileOptions } from "../../oracles/json-schema/compile.ts";
import type { SchemaNode } from "../../oracles/json-schema/node.ts";
import { UsageError } from "../../src/core/errors.ts";
import { isPlainContainer, type Json, type JsonObject, type Path, toPointer } from "../../src/core/json.ts";
import { getMetaSchema, hasNoKeywords, loadSchema, schemaOf } from "../../src/files/schema-file.ts";
import type { CaseSource } from "../case-source.ts";
import { fromArbitrary, isArbitrary } from "../from-arbitrary.ts";
import { fromSchemaNode } from "./json-schema.ts";
import { fromLibrarySchema, isLibrarySchema } from "./standard-schema.ts";

/**
 * A schema key is known if draft 7 defines it or it matches `OTHER_KEYWORD`: an extension, or a later keyword that may
 * have no effect.
 */
const DRAFT_7_URI = "http://json-schema.org/draft-07/schema";
const OTHER_KEYWORD = /^(?:\$|x-|deprecated$|example$|id$|contentSchema$|dependent|unevaluated|(?:min|max)Contains$)/;

export interface SourceContext {
  /** The name of the suite, if the source belongs to one. */
  readonly suite?: string;
  /** The key path of the schema or arbitrary in the suite, such as `parameters[0]`. */
  readonly keyPath: string;
  /** The base directory for files and packages. */
  readonly directory: string;
  readonly formats?: CompileOptions["formats"];
}

export function formatSourceLabel({ suite, keyPath }: SourceContext): string {
  return suite === undefined ? `The ${keyPath}` : `Suite ${suite}: ${keyPath}`;
}

/** Describes the first member of `value` that is not JSON, such as a function or a library's schema. */
function findForeignMember(value: unknown, path: Path, visited: Set<unknown>): string | undefined {
  if ((typeof value !== "object" && typeof value !== "function") || value === null || visited.has(value))
    return undefined;
  visited.add(value);
  const location = path.length > 0 ? `it has ${toPointer(path)}, which is` : "it is";
  if ("~standard" in value)
    return `${location} a Standard Schema${path.length > 0 ? ". Wrap its parent in the same library" : ""}`;
  if (typeof value === "function") return `${location} a function`;
  if (!isPlainContainer(value)) return `${location} an instance of ${value.constructor?.name}`;
  for (const [key, child] of Object.entries(value)) {
    const description = findForeignMember(child, [...path, key], visited);
    if (description) return description;
  }
  return undefined;
}

/**
 * Compiles a JSON Schema or a schema file. Throws for any other object, which would otherwise compile to a schema that
 * accepts every value.
 */
export function compileUserSchema(schema: unknown, context: SourceContext): SchemaNode {
  const { directory, formats, keyPath } = context;
  if (typeof schema === "string") return loadSchema(resolve(directory, schema), { formats });
  const createError = (cause: string): UsageError =>
    new UsageError(`${formatSourceLabel(context)} is not a JSON Schema: ${cause}.`);
  if (isArbitrary(schema)) throw createError('it is a fast-check arbitrary. Pass it as "arbitrary"');
  const foreignMember = findForeignMember(schema, [], new Set());
  if (foreignMember) throw createError(foreignMember);
  const node = schemaOf(schema as Json, { name: keyPath, formats });
  if (!hasNoKeywords(node)) return node;
  const keywords = (getMetaSchema(DRAFT_7_URI)?.value as JsonObject | undefined)?.properties as JsonObject;
  const unknownKey = Object.keys(schema as object).find(
    (key) => !Object.hasOwn(keywords, key) && !OTHER_KEYWORD.test(key),
  );
  if (unknownKey !== undefined) throw createError(`"${unknownKey}" is not a keyword, and no key constrains a value`);
  return node;
}

/** A JSON Schema describes the encoded form of the values. */
export function resolveSource(spec: unknown, context: SourceContext): CaseSource {
  const label = formatSourceLabel(context);
  if (isArbitrary(spec)) return fromArbitrary(spec, label);
  if (isLibrarySchema(spec)) return fromLibrarySchema(spec, label, context.keyPath, context.directory);
  return fromSchemaNode(compileUserSchema(spec, context));
}
