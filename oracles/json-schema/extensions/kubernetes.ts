/** The `x-kubernetes-` keywords, and the rules of structural schemas in a CustomResourceDefinition. */
import { getValueAt, isArray, isObject, type Json, type JsonObject } from "../../../src/core/json.ts";
import type { Predicate } from "../node.ts";
import type { SchemaLocation } from "../registry.ts";
import { hasDuplicates } from "../values.ts";
import { compileCelRule } from "./cel.ts";
import { toSchemaConstraint } from "./cel-constraints.ts";
import { addConjunct, type ExtensionContext, type MutableNode } from "./context.ts";

const RESOURCE_ROOT = /^\/spec\/(?:versions\/(\d+)\/schema|validation)\/openAPIV3Schema$/;
const IN_JUNCTOR = /(?<!\/properties)\/(?:(?:allOf|anyOf|oneOf)\/\d+|not)(?:\/|$)/;
const METADATA: Json = {
  type: "object",
  required: ["name"],
  properties: { name: { type: "string", pattern: "^[a-z][a-z0-9]{0,20}$" } },
};

/** Returns the pointer of the stored version's schema if `document` is a CustomResourceDefinition. */
export function findResourceSchemaPointer(document: Json): string | undefined {
  if (getValueAt(document, ["kind"]) !== "CustomResourceDefinition") return undefined;
  if (getValueAt(document, ["spec", "validation"])) return "/spec/validation/openAPIV3Schema";
  const versions = getValueAt(document, ["spec", "versions"]);
  const index = isArray(versions) ? versions.findIndex((version) => getValueAt(version, ["storage"]) === true) : 0;
  return `/spec/versions/${Math.max(0, index)}/schema/openAPIV3Schema`;
}

/**
 * Returns the schemas of the fields that identify a resource, or undefined if the location is not the root of a
 * resource.
 */
function getIdentityFields({ document, pointer, value }: SchemaLocation): JsonObject | undefined {
  if (getValueAt(value, ["x-kubernetes-embedded-resource"]) === true)
    return { apiVersion: { const: "v1" }, kind: { type: "string", pattern: "^[A-Z][a-z]{1,12}$" }, metadata: METADATA };
  const match = RESOURCE_ROOT.exec(pointer);
  if (!match) return undefined;
  const readSpec = (...path: string[]): Json | undefined => getValueAt(document.value, ["spec", ...path]);
  const version = readSpec("versions", match[1] ?? "0", "name") ?? readSpec("version");
  return {
    apiVersion: { const: `${readSpec("group")}/${version}` },
    kind: { const: readSpec("names", "kind") ?? "" },
    metadata: METADATA,
  };
}

/** The API server prunes or rejects undeclared fields, so none is generated. */
function closeObject(node: MutableNode, location: SchemaLocation, context: ExtensionContext): void {
  const schema = location.value as JsonObject;
  const isEmbedded = schema["x-kubernetes-embedded-resource"] === true;
  const identityFields = Object.entries(getIdentityFields(location) ?? {}).filter(
    ([name]) => isEmbedded || node.properties?.has(name),
  );
  const properties = new Map(node.properties);
  for (const [name, fieldSchema] of identityFields) {
    const constraint = context.compileInlineSchema(location, `x-kubernetes-${name}`, fieldSchema);
    const declared = properties.get(name);
    properties.set(
      name,
      declared && name !== "metadata"
        ? context.createNode(declared, { refs: [declared], preferred: constraint })
        : constraint,
    );
  }
  if (identityFields.length > 0) {
    node.properties = properties;
    node.required = [...new Set([...identityFields.map(([name]) => name), ...(node.required ?? [])])];
  }
  const isOpen =
    schema["x-kubernetes-preserve-unknown-fields"] === true || node.required?.some((name) => !properties.has(name));
  if (!isOpen) node.additionalProperties ??= context.createNode(node, { never: true });
}

function createMapKeysPredicate(schema: JsonObject, keys: readonly Json[]): Predicate {
  const getKeyValues = (item: Json): Json =>
    keys.map(
      (key) =>
        getValueAt(item, [String(key)]) ?? getValueAt(schema, ["items", "properties", String(key), "default"]) ?? null,
    );
  return {
    name: "x-kubernetes-list-map-keys",
    test: (value) => !isArray(value) || !hasDuplicates(value.map(getKeyValues)),
  };
}

function applyValidations(node: MutableNode, location: SchemaLocation, context: ExtensionContext): Predicate[] {
  const schema = location.value as JsonObject;
  const validations = schema["x-kubernetes-validations"];
  return (isArray(validations) ? validations : []).flatMap((validation, index) => {
    const source = String(getValueAt(validation, ["rule"]));
    // A transition rule compares a value with its predecessor, so it does not apply to a new resource.
    if (/\boldSelf\b/.test(source)) return [];
    const name = `x-kubernetes-validations ${JSON.stringify(source)}`;
    const rule = compileCelRule(source, schema);
    if (typeof rule === "string") {
      context.addWarning(location, `${name} cannot be evaluated (${rule}), so no value is generated here`);
      return context.isInterpretation("strict") ? [{ name, test: () => false }] : [];
    }
    const constraint = context.isInterpretation("strict") && toSchemaConstraint(rule.syntax, schema);
    if (constraint) addConjunct(node, context.compileInlineSchema(location, `x-kubernetes-rule-${index}`, constraint));
    return [{ name, test: rule.test }];
  });
}

export function applyKubernetesKeywords(node: MutableNode, location: SchemaLocation, context: ExtensionContext): void {
  const schema = location.value as JsonObject;
  if (schema["x-kubernetes-int-or-string"] === true || node.format === "int-or-string") {
    node.type = ["integer", "string"];
    node.format ??= "int32";
  }
  if (schema["x-kubernetes-embedded-resource"] === true)
    node.required = [...new Set(["apiVersion", "kind", ...(node.required ?? [])])];
  const listType = schema["x-kubernetes-list-type"];
  const mapKeys = schema["x-kubernetes-list-map-keys"];
  if (listType === "set") node.uniqueItems = true;
  const predicates = applyValidations(node, location, context);
  if (listType === "map" && isArray(mapKeys) && isObject(schema.items))
    predicates.push(createMapKeysPredicate(schema, mapKeys));
  if (predicates.length > 0) node.predicates = predicates;
  const isStructural = location.dialect.isKubernetes && schema.type === "object" && !IN_JUNCTOR.test(location.pointer);
  if (isStructural && context.isInterpretation("strict")) closeObject(node, location, context);
}
