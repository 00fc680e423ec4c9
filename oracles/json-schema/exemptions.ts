/**
 * Behavior that the specification leaves optional or undefined. A validator that differs in such behavior is excused.
 */
import { UsageError } from "../../src/core/errors.ts";
import { isArray, isObject, type Json } from "../../src/core/json.ts";
import { compileSchema } from "./compile.ts";
import { DRAFTS, getStandardDialect, listSubschemas, META_SCHEMA_URIS } from "./dialect.ts";
import { FORMATS, isFormatDefined } from "./formats.ts";
import { iterateApplications, listInPlaceNodes, listReachableNodes } from "./graph.ts";
import type { Draft, Numeric, Pattern, SchemaNode } from "./node.ts";
import { createSafeRegex } from "./patterns.ts";
import { isValid } from "./validate.ts";
import { isNumeric, toDecimal } from "./values.ts";

export const EXEMPTIONS = {
  schema: "the specification gives this schema no meaning",
  extension: "a validator may know keywords beyond its draft",
  format: "asserting formats and content is optional",
  precision: "precision beyond a double is optional",
  regex: "this feature of regular expressions is not interoperable",
  identifier: "an identifier within data may be taken for a real one",
  contains: "draft 2019-09 does not say whether contains evaluates items",
  unicode: "text with a lone surrogate is not interoperable",
} as const;

type Exemption = (typeof EXEMPTIONS)[keyof typeof EXEMPTIONS];

/** A double represents every decimal of 15 significant digits without loss. */
const EXACT_DIGITS_BOUND = 10n ** 15n;

/** The keywords of any draft, and those that OpenAPI and the libraries under test add. */
const KNOWN_KEYWORDS = new Set([
  ...DRAFTS.flatMap((draft) => [...getStandardDialect(draft).keywords]),
  ...["nullable", "discriminator", "$async", "divisibleBy", "propertyDependencies", "regexFlags", "oneOfProperty"],
]);

/** Lookarounds, named groups, backreferences, Unicode escapes and other syntax that some engines lack. */
const ADVANCED_SYNTAX = /\(\?[^:]|\\[1-9ckpPu]|\[\^?\]/;
/** Engines agree on classes such as `\w` and `.` only for printable ASCII, tabs and line feeds. */
const CHARACTER_CLASS = /\\[bBdDsSwW]|(?<!\\)\./;
const NON_PORTABLE_CHARACTER = /[^ -~\t\n]/;

/** Strings on which the drafts, the RFCs that they cite or those RFCs' errata differ. */
const DISPUTED_STRINGS: Readonly<Record<string, RegExp>> = {
  // RFC 3339 allows an application to use a space instead of the `T` separator.
  "date-time": /^.{10} /,
  // Literals in ABNF ignore case.
  duration: /[a-z]/,
  // Drafts cite RFC 5322 or RFC 5321. They differ in quoting, comments, lengths and the syntax of the domain.
  email: /["([]|^[^@]{65}|@(?!(?:[a-z\d](?:-?[a-z\d]){0,30}\.)+[a-z]{2,63}$)[^@]+$/i,
  // Drafts cite RFC 1034 or RFC 1123, with or without Punycode.
  hostname: /--|\.$|(?:^|\.)\d|^.{254,255}$/,
  // Older drafts cite RFC 2673, which does not forbid leading zeros.
  ipv4: /(?:^|\.)0\d/,
  // Draft 2020-12 adds index manipulation.
  "relative-json-pointer": /^\d+[+-]/,
  // The grammar reserves these operators, and an erratum adds the apostrophe.
  "uri-template": /'|\{[=,!@|]/,
  // Validity depends on the `u` flag, which is only recommended.
  regex: /[\\{}\]]/,
};

/**
 * Returns the exemption that applies to `schema` for every instance, if any. `metaSchema` is the meta-schema of its
 * draft.
 */
export function findSchemaExemption(schema: Json, metaSchema: SchemaNode): Exemption | undefined {
  try {
    const { draft } = compileSchema(schema, { defaultDraft: 2020, isStrict: true, ignoresExtensions: true });
    // Any other spelling of `$schema` is a different URI, which a validator is not required to recognize.
    const officialUri = META_SCHEMA_URIS[draft];
    if (isObject(schema) && (schema.$schema ?? officialUri) !== officialUri) return EXEMPTIONS.schema;
  } catch (error) {
    if (error instanceof UsageError) return EXEMPTIONS.schema;
    throw error;
  }
  return isValid(metaSchema, schema) ? findValueExemption(schema) : EXEMPTIONS.schema;
}

/** The official test suite makes it optional to ignore an identifier inside an `enum` or an unknown keyword. */
export function findIdentifierExemption(schema: Json, draft: Draft): Exemption | undefined {
  const subschemas = new Set([schema]);
  for (const subschema of subschemas)
    for (const [, child] of listSubschemas(subschema, getStandardDialect(draft))) subschemas.add(child);
  const identifiers = ["$schema", draft === 4 ? "id" : "$id", "$anchor", "$dynamicAnchor"];
  const nodes = [schema];
  for (const node of nodes) {
    if (isObject(node) && !subschemas.has(node) && identifiers.some((name) => typeof node[name] === "string")) {
      return EXEMPTIONS.identifier;
    }
    if (typeof node === "object" && node !== null) for (const child of Object.values(node)) nodes.push(child);
  }
  return undefined;
}

/** Returns an exemption that allows a validator to throw on the schema, but not to return a wrong output. */
export function findCompileExemption(root: SchemaNode): Exemption | undefined {
  for (const node of listReachableNodes(root)) {
    if (hasExtension(node)) return EXEMPTIONS.extension;
    if (canAssertContent(node)) return EXEMPTIONS.format;
    const patterns = [node.pattern ?? [], node.patternProperties?.map(([pattern]) => pattern) ?? []].flat();
    if (patterns.some(({ source, regex }) => !regex.unicode || ADVANCED_SYNTAX.test(source))) return EXEMPTIONS.regex;
  }
  return undefined;
}

/** Returns the exemption that applies to `instance`, if any. */
export function findInstanceExemption(root: SchemaNode, instance: Json, assertsFormats = false): Exemption | undefined {
  for (const [node, value] of iterateApplications(root, instance)) {
    const exemption = findApplicationExemption(node, value, assertsFormats);
    if (exemption) return exemption;
  }
  return findValueExemption(instance);
}

function findValueExemption(value: Json): Exemption | undefined {
  if (typeof value === "bigint") return EXEMPTIONS.precision;
  if (typeof value === "string") return value.isWellFormed() ? undefined : EXEMPTIONS.unicode;
  if (typeof value !== "object" || value === null) return undefined;
  return Object.entries(value).flat().map(findValueExemption).find(Boolean);
}

function findApplicationExemption(node: SchemaNode, value: Json, assertsFormats: boolean): Exemption | undefined {
  if (hasExtension(node)) return EXEMPTIONS.extension;
  if (canAssertFormat(node, value) && !(assertsFormats && isFormatDecided(node, value))) return EXEMPTIONS.format;
  if (isArray(value) && isContainsAmbiguous(node)) return EXEMPTIONS.contains;
  if (isNumeric(value) && needsExtraPrecision(node, value)) return EXEMPTIONS.precision;
  if (typeof value === "string" && node.pattern && isMatchEngineDependent(node.pattern, value)) return EXEMPTIONS.regex;
  const keys = isObject(value) ? Object.keys(value) : [];
  const isEngineDependent = node.patternProperties?.some(([pattern]) =>
    keys.some((key) => isMatchEngineDependent(pattern, key)),
  );
  return isEngineDependent ? EXEMPTIONS.regex : undefined;
}

function hasExtension({ source, draft }: SchemaNode): boolean {
  const { keywords } = getStandardDialect(draft);
  const isExtensionKeyword = (keyword: string): boolean =>
    keyword === "dependencies" ? draft > 7 : KNOWN_KEYWORDS.has(keyword) && !keywords.has(keyword);
  return isObject(source) && Object.keys(source).some(isExtensionKeyword);
}

/** Standard formats apply only to strings; a custom format, such as `int32`, may apply to any type. */
function canAssertFormat(node: SchemaNode, value: Json): boolean {
  const { format } = node;
  if (typeof value !== "string") return format !== undefined && !FORMATS.has(format);
  return format !== undefined || canAssertContent(node);
}

/** Returns true if the draft of `node` defines its format, and all specifications of that format agree on `value`. */
function isFormatDecided(node: SchemaNode, value: Json): boolean {
  const { format = "", draft } = node;
  return isFormatDefined(format, draft) && !canAssertContent(node) && !DISPUTED_STRINGS[format]?.test(String(value));
}

function canAssertContent({ source, draft }: SchemaNode): boolean {
  return draft <= 7 && isObject(source) && (source.contentEncoding ?? source.contentMediaType) !== undefined;
}

/** Draft 2020-12 first specified that `contains` affects `unevaluatedItems`. Validators interpret 2019-09 both ways. */
function isContainsAmbiguous(node: SchemaNode): boolean {
  if (node.draft !== 2019 || !node.unevaluatedItems) return false;
  return listInPlaceNodes(node).some(({ contains }) => contains);
}

function needsExtraPrecision({ draft, type, multipleOf }: SchemaNode, value: Numeric): boolean {
  // Draft 4 defines integers by their syntax, and these values serialize with a decimal point or an exponent.
  if (draft === 4 && type?.includes("integer") && (Object.is(value, -0) || /e\+/.test(String(value)))) return true;
  if (multipleOf === undefined) return false;
  const magnitude = Math.abs(Number(value));
  const hasTooManyDigits = (number: Numeric): boolean => toDecimal(number).digits >= EXACT_DIGITS_BOUND;
  return (
    hasTooManyDigits(magnitude) ||
    hasTooManyDigits(multipleOf) ||
    Math.max(magnitude, magnitude / Number(multipleOf)) >= EXACT_DIGITS_BOUND
  );
}

function isMatchEngineDependent({ source, regex }: Pattern, value: string): boolean {
  if (!regex.unicode || (CHARACTER_CLASS.test(source) && NON_PORTABLE_CHARACTER.test(value))) return true;
  try {
    // The `u` flag is only recommended.
    return createSafeRegex(new RegExp(source)).test(value) !== regex.test(value);
  } catch {
    return true;
  }
}
