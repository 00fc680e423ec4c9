/**
 * Decides whether every server must reject a request. A serialized parameter has no type, so it is invalid only if no
 * common way to parse it gives a valid value.
 */
import { getValueAt, isArray, isObject, type Json, type Path } from "../../src/core/json.ts";
import { parseJson } from "../../src/core/json-text.ts";
import { getPropertySchemas, listConjuncts, listInPlaceNodes } from "../json-schema/graph.ts";
import type { SchemaNode } from "../json-schema/node.ts";
import { type Breach, breaches, isValid } from "../json-schema/validate.ts";
import type { ApiDocument } from "./document.ts";
import {
  type Input,
  isFormMediaType,
  isJsonMediaType,
  listInputs,
  type Operation,
  type RequestArguments,
} from "./operation.ts";

const TRUE_WORDS = /^(?:true|t|yes|y|on|1)$/i;
const FALSE_WORDS = /^(?:false|f|no|n|off|0)$/i;
const DELIMITER = /[,|\s.;]/;

/** A rule of the document that a request or a response violates. */
export interface Violation {
  readonly path: Path;
  /** Identifies the rule in the document. */
  readonly rule: string;
  readonly keyword: string;
}

/**
 * Returns the violations of `value`. An `anyOf` or `oneOf` error would not name the field, so the errors of the closest
 * branch replace it.
 */
export function listViolations(node: SchemaNode, value: Json, prefix: Path = []): Violation[] {
  const toViolations = ({ keyword, node: source, path, missing }: Breach): Violation[] => {
    const branches = keyword === "anyOf" || keyword === "oneOf" ? (source[keyword] ?? []) : [];
    const child = getValueAt(value, path) as Json;
    const candidates = branches.map((branch) => listViolations(branch, child, [...prefix, ...path]));
    const getDistance = (violations: readonly Violation[]): number =>
      violations.reduce(
        (sum, violation) =>
          sum +
          1 +
          (/^(?:type|const|enum)$/.test(violation.keyword)
            ? 8 / (violation.path.length - prefix.length - path.length + 1) ** 2
            : 0),
        0,
      );
    const [nearest = []] = candidates.sort((left, right) => getDistance(left) - getDistance(right));
    const name = missing === undefined ? keyword : `${keyword} ${missing}`;
    return nearest.length > 0
      ? nearest
      : [{ path: [...prefix, ...path], rule: `${source.pointer} ${name}`, keyword: name }];
  };
  return isValid(node, value) ? [] : breaches(node, value).flatMap(toViolations);
}

function listScalarParses(text: string): Json[] {
  const trimmed = text.trim();
  const parses: Json[] = [text, trimmed, encodeURIComponent(text.toWellFormed())];
  if (Number.isFinite(Number(trimmed))) parses.push(Number(trimmed));
  if (TRUE_WORDS.test(trimmed) || FALSE_WORDS.test(trimmed)) parses.push(TRUE_WORDS.test(trimmed));
  try {
    parses.push(parseJson(trimmed));
  } catch {
    // The string is not valid JSON, so only the other parses apply.
  }
  return parses;
}

/** Returns true unless every server must reject the serialized `value`. */
function hasValidParse(node: SchemaNode, value: Json): boolean {
  const items = isArray(value) ? value : [value];
  // Servers treat an empty value as an absent one, and disagree on how to parse nested values.
  if (items.length === 0 || items.some((item) => typeof item === "object" || String(item).trim() === "")) return true;
  if (isValid(node, value)) return true;
  const texts = items.map(String);
  const itemSchemas = listInPlaceNodes(node).flatMap((current) =>
    [current.items ?? [], current.prefixItems ?? []].flat(),
  );
  const parseItem = (text: string): Json =>
    listScalarParses(text).find((parse) => itemSchemas.some((schema) => isValid(schema, parse))) ?? text;
  const splits = [
    texts,
    [texts.join()],
    texts.flatMap((text) => text.split(",")),
    texts.flatMap((text) => text.split(DELIMITER)),
  ];
  const hasObjectType = listInPlaceNodes(node).some(({ type }) => type?.includes("object"));
  return (
    hasObjectType ||
    [...[...texts, texts.join()].flatMap(listScalarParses), ...splits.map((split) => split.map(parseItem))].some(
      (parse) => isValid(node, parse),
    )
  );
}

function listFormViolations(node: SchemaNode, form: Json): Violation[] {
  if (!isObject(form)) return [];
  const conjuncts = listConjuncts(node);
  const isMissingField = ({ path, keyword }: Violation): boolean =>
    path.length === 1 && conjuncts.some(({ required }) => required?.some((name) => keyword === `required ${name}`));
  const fieldViolations = Object.entries(form).flatMap(([name, value]) =>
    conjuncts
      .flatMap((conjunct) => (conjunct.properties?.has(name) ? getPropertySchemas(conjunct, name) : []))
      .flatMap((schema) => (hasValidParse(schema, value) ? [] : listViolations(schema, value, ["body", name]))),
  );
  return [...listViolations(node, form, ["body"]).filter(isMissingField), ...fieldViolations];
}

function hasDefault(node: SchemaNode): boolean {
  return listConjuncts(node).some(({ source }) => getValueAt(source, ["default"]) !== undefined);
}

function listInputViolations(node: SchemaNode, input: Input, value: Json | undefined): Violation[] {
  const { mediaType, path } = input;
  if (value === undefined) {
    // Many frameworks read a missing body as an empty object.
    const isMissing = input.isRequired && !hasDefault(node) && !(input.location === "body" && isValid(node, {}));
    return isMissing ? [{ path, rule: `${input.schema.pointer} required`, keyword: "required" }] : [];
  }
  if (mediaType === undefined) return hasValidParse(node, value) ? [] : listViolations(node, value, path);
  if (isFormMediaType(mediaType)) return listFormViolations(node, value);
  return isJsonMediaType(mediaType) ? listViolations(node, value, path) : [];
}

/** Returns the rules that the request certainly violates. Values at `exemptPaths` came from the service, and are valid. */
export function listRequestViolations(
  document: ApiDocument,
  operation: Operation,
  args: RequestArguments,
  exemptPaths: readonly Path[] = [],
): Violation[] {
  const isExemptViolation = ({ path }: Violation): boolean =>
    exemptPaths.some((exempt) => exempt.every((segment, index) => segment === path[index]));
  return listInputs(operation, args)
    .flatMap((input) => {
      const node = document.compileSchema(input.schema, "request");
      return node instanceof Error ? [] : listInputViolations(node, input, getValueAt(args as Json, input.path));
    })
    .filter((violation) => !isExemptViolation(violation));
}
