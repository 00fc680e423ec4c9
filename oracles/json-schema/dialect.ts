/** The keywords available to a schema, by draft and vocabulary. */
import { isArray, isObject, type Json, type JsonObject, type Path } from "../../src/core/json.ts";
import type { Draft } from "./node.ts";

export interface Dialect {
  readonly draft: Draft;
  /** The keywords that take effect. */
  readonly keywords: ReadonlySet<string>;
  /** True if no draft was declared, in which case the keyword forms of older drafts are also accepted. */
  readonly isInferred?: boolean;
  /** True for Swagger 2.0 and OpenAPI 3.0, whose documents mix the forms of several drafts. */
  readonly isOpenApi?: boolean;
  /** True if `nullable` has an effect. A schema that declares no draft may be a file of an OpenAPI document. */
  readonly hasNullable?: boolean;
  /** True in a CustomResourceDefinition. */
  readonly isKubernetes?: boolean;
  /** True if the meta-schema requires format assertion. */
  readonly assertsFormats?: boolean;
}

export const META_SCHEMA_URIS: Readonly<Record<Draft, string>> = {
  4: "http://json-schema.org/draft-04/schema#",
  6: "http://json-schema.org/draft-06/schema#",
  7: "http://json-schema.org/draft-07/schema#",
  2019: "https://json-schema.org/draft/2019-09/schema",
  2020: "https://json-schema.org/draft/2020-12/schema",
};

export const DRAFTS: readonly Draft[] = [4, 6, 7, 2019, 2020];

/**
 * Each row has a vocabulary, its first and last draft, and its keywords. The meta-schemas after draft 7 still describe
 * `dependencies`.
 */
const KEYWORDS: readonly (readonly [string, Draft, Draft, string])[] = [
  ["core", 4, 2020, "$ref definitions $defs format"],
  ["core", 4, 4, "id"],
  ["core", 6, 2020, "$id"],
  ["core", 2019, 2020, "$anchor"],
  ["core", 2019, 2019, "$recursiveRef $recursiveAnchor"],
  ["core", 2020, 2020, "$dynamicRef $dynamicAnchor"],
  ["applicator", 4, 2020, "allOf anyOf oneOf not items properties patternProperties additionalProperties dependencies"],
  ["applicator", 4, 2019, "additionalItems"],
  ["applicator", 6, 2020, "contains propertyNames"],
  ["applicator", 7, 2020, "if then else"],
  ["applicator", 2019, 2020, "dependentSchemas"],
  ["applicator", 2019, 2019, "unevaluatedItems unevaluatedProperties"],
  ["applicator", 2020, 2020, "prefixItems"],
  ["unevaluated", 2020, 2020, "unevaluatedItems unevaluatedProperties"],
  ["validation", 4, 2020, "type enum minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength"],
  ["validation", 4, 2020, "pattern minItems maxItems uniqueItems required minProperties maxProperties"],
  ["validation", 6, 2020, "const"],
  ["validation", 2019, 2020, "minContains maxContains dependentRequired"],
];

const VOCABULARY_URI =
  /^https:\/\/json-schema\.org\/draft\/[\d-]+\/vocab\/(core|applicator|unevaluated|validation|meta-data|content|format(?:-annotation|-assertion)?)$/;

const SCHEMA_MAP_KEYWORDS = new Set(
  "properties patternProperties dependencies dependentSchemas definitions $defs".split(" "),
);
const SUBSCHEMA_KEYWORDS = new Set(
  `allOf anyOf oneOf not if then else prefixItems items additionalItems contains unevaluatedItems
   additionalProperties propertyNames unevaluatedProperties`.split(/\s+/),
);

function getKeywords(draft: Draft, vocabularies?: readonly string[]): Set<string> {
  const rows = KEYWORDS.filter(
    ([vocabulary, minDraft, maxDraft]) =>
      minDraft <= draft &&
      draft <= maxDraft &&
      (!vocabularies || vocabulary === "core" || vocabularies.includes(vocabulary)),
  );
  return new Set(rows.flatMap((row) => row[3].split(" ")));
}

const STANDARD_DIALECTS = new Map(DRAFTS.map((draft) => [draft, { draft, keywords: getKeywords(draft) }]));
const INFERRED_DIALECT: Dialect = {
  draft: 2020,
  keywords: getKeywords(2020).add("additionalItems"),
  isInferred: true,
  hasNullable: true,
};
const OPENAPI_3_0: Dialect = { draft: 4, keywords: getKeywords(4), isOpenApi: true, hasNullable: true };
const OPENAPI_3_1: Dialect = { ...INFERRED_DIALECT, hasNullable: false };
const KUBERNETES: Dialect = { ...OPENAPI_3_0, isKubernetes: true };

export function getStandardDialect(draft: Draft): Dialect {
  return STANDARD_DIALECTS.get(draft) as Dialect;
}

/**
 * Returns the draft that the `$schema` value `uri` identifies. Accepts `http` or `https`, with or without a trailing
 * `#`.
 */
export function parseDraftUri(uri: string): Draft | undefined {
  const normalizeUri = (value: string): string => value.replace(/^https?:|#$/g, "");
  return DRAFTS.find((draft) => normalizeUri(META_SCHEMA_URIS[draft]) === normalizeUri(uri));
}

/** Returns the dialect for the schemas in `document` that have no `$schema`. */
export function getDefaultDialect(document: Json, draft: Draft | undefined): Dialect {
  if (isObject(document)) {
    if (/^3(\.0|$)/.test(String(document.openapi)) || document.swagger !== undefined) return OPENAPI_3_0;
    if (document.kind === "CustomResourceDefinition") return KUBERNETES;
    draft = parseDraftUri(String(document.jsonSchemaDialect)) ?? draft;
    if (document.openapi !== undefined && draft === undefined) return OPENAPI_3_1;
  }
  return draft === undefined ? INFERRED_DIALECT : getStandardDialect(draft);
}

/** Returns the dialect that `metaSchema` defines, or the URI of a required vocabulary that is not supported. */
export function createCustomDialect(metaSchema: JsonObject, draft: Draft): Dialect | string {
  if (!isObject(metaSchema.$vocabulary)) return getStandardDialect(draft);
  const vocabularies: string[] = [];
  for (const [uri, isRequired] of Object.entries(metaSchema.$vocabulary)) {
    const name = VOCABULARY_URI.exec(uri)?.[1];
    if (name) vocabularies.push(name);
    else if (isRequired) return uri;
  }
  return {
    draft,
    keywords: getKeywords(draft, vocabularies),
    assertsFormats: vocabularies.includes("format-assertion"),
  };
}

/** Up to draft 7, keywords next to `$ref` are ignored. */
export function shouldIgnoreRefSiblings(schema: Json, dialect: Dialect): boolean {
  return dialect.draft <= 7 && isObject(schema) && schema.$ref !== undefined;
}

/** Returns the direct subschemas of `schema` with their relative paths. Skips malformed values. */
export function listSubschemas(schema: Json, dialect: Dialect): [Path, Json][] {
  const subschemas: [Path, Json][] = [];
  const addSubschema = (path: Path, value: Json): void => {
    if (isObject(value) || typeof value === "boolean") subschemas.push([path, value]);
  };
  for (const [keyword, value] of isObject(schema) ? Object.entries(schema) : []) {
    if (!dialect.keywords.has(keyword)) continue;
    if (SCHEMA_MAP_KEYWORDS.has(keyword) && isObject(value)) {
      for (const key of Object.keys(value)) addSubschema([keyword, key], value[key]);
    } else if (SUBSCHEMA_KEYWORDS.has(keyword)) {
      if (isArray(value)) for (const [index, item] of value.entries()) addSubschema([keyword, index], item);
      else addSubschema([keyword], value);
    }
  }
  return subschemas;
}
