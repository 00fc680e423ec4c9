/**
 * OpenAPI's `discriminator`. Its tag property selects a branch of `oneOf` or `anyOf`, or else a subtype: a named schema
 * that includes the supertype through `allOf`.
 */
import { UsageError } from "../../../src/core/errors.ts";
import { getValueAt, isArray, isObject, type Json, parsePointer } from "../../../src/core/json.ts";
import { getPropertySchemas, listConjuncts, listInPlaceNodes } from "../graph.ts";
import type { SchemaNode } from "../node.ts";
import type { Registry, SchemaLocation } from "../registry.ts";
import { isValid } from "../validate.ts";
import { addConjunct, type ExtensionContext, type MutableNode } from "./context.ts";

/**
 * The maximum branch count at which values are generated to match only one branch. The cost is quadratic in the count.
 */
const EXCLUSIVE_BRANCHES_MAX = 32;

/** A schema with a discriminator, and the schemas that its tags select. */
export interface Hierarchy {
  readonly supertype: SchemaLocation;
  readonly propertyName: string;
  /** Set if the supertype lists its subtypes as branches. */
  readonly branchKeyword?: "oneOf" | "anyOf";
  /** Maps each subtype to its tags in `mapping`. A subtype with no tags uses its name as the tag. */
  readonly subtypes: Map<SchemaLocation, string[]>;
}

export class HierarchyIndex {
  private readonly hierarchies = new Map<SchemaLocation, Hierarchy | undefined>();
  private readonly ancestors = new Map<SchemaLocation, SchemaLocation[]>();
  private readonly registry: Registry;

  constructor(registry: Registry) {
    this.registry = registry;
  }

  /** Returns the hierarchy whose supertype is `location`. */
  getHierarchy(location: SchemaLocation): Hierarchy | undefined {
    if (!isObject(location.value) || location.value.discriminator === undefined) return undefined;
    return this.hierarchies.getOrInsertComputed(location, () => this.createHierarchy(location));
  }

  /** Returns the hierarchy in which `location` is a subtype that includes the supertype. */
  findInheritedHierarchy(location: SchemaLocation): Hierarchy | undefined {
    return this.listAncestors(location)
      .map((ancestor) => this.getHierarchy(ancestor))
      .find((hierarchy) => hierarchy?.subtypes.has(location));
  }

  /**
   * Returns true if the `$ref` at `location` is how a subtype inherits from `target`. Such a reference must not select
   * a subtype.
   */
  isInheritance(location: SchemaLocation, target: SchemaLocation): boolean {
    const [, ownerPointer] = /^(.*)\/allOf\/\d+$/.exec(location.pointer) ?? [];
    if (ownerPointer === undefined) return false;
    const owner = this.registry.findLocation(location.document, ownerPointer) as SchemaLocation;
    return [target, ...this.listAncestors(target)].some((ancestor) => {
      const subtypes = this.getHierarchy(ancestor)?.subtypes.keys() ?? [].values();
      return subtypes.some((subtype) => subtype === owner || this.listAncestors(subtype).includes(owner));
    });
  }

  /** Returns the target of the `$ref` in each item of the array `keyword`, or undefined for an item without one. */
  listTargets(location: SchemaLocation, keyword: string): (SchemaLocation | undefined)[] {
    const items = getValueAt(location.value, [keyword]);
    return isArray(items) ? items.map((item) => this.findTarget(location, getValueAt(item, ["$ref"]))) : [];
  }

  /**
   * Returns undefined if `reference` is unresolvable. The compiler reports that error only if it reaches the reference.
   */
  private findTarget(origin: SchemaLocation, reference: Json | undefined): SchemaLocation | undefined {
    try {
      return typeof reference === "string" ? this.registry.resolveReference(origin, "$ref", reference) : undefined;
    } catch (error) {
      if (error instanceof UsageError) return undefined;
      throw error;
    }
  }

  private listAncestors(location: SchemaLocation): SchemaLocation[] {
    if (!isObject(location.value) || location.value.allOf === undefined) return [];
    return this.ancestors.getOrInsertComputed(location, () => {
      const visited = new Set([location]);
      for (const current of visited)
        for (const parent of this.listTargets(current, "allOf")) if (parent) visited.add(parent);
      return [...visited].slice(1);
    });
  }

  private createHierarchy(supertype: SchemaLocation): Hierarchy | undefined {
    const discriminator = getValueAt(supertype.value, ["discriminator"]) as Json;
    // In Swagger 2.0, `discriminator` is only the property name.
    const { propertyName, mapping } = isObject(discriminator)
      ? discriminator
      : { propertyName: discriminator, mapping: null };
    if (typeof propertyName !== "string") return undefined;
    const branchKeyword = (["oneOf", "anyOf"] as const).find((keyword) => getValueAt(supertype.value, [keyword]));
    const candidates = branchKeyword
      ? this.listTargets(supertype, branchKeyword)
      : this.listNamedSchemas(supertype).filter((schema) => this.listAncestors(schema).includes(supertype));
    const subtypes = new Map(candidates.flatMap((subtype) => (subtype ? [[subtype, [] as string[]] as const] : [])));
    for (const [tag, reference] of Object.entries(isObject(mapping) ? mapping : {})) {
      const namedSchema =
        typeof reference === "string" && /^[\w.-]+$/.test(reference) ? `#/components/schemas/${reference}` : undefined;
      const subtype = this.findTarget(supertype, namedSchema) ?? this.findTarget(supertype, reference);
      if (subtype) subtypes.getOrInsert(subtype, []).push(tag);
    }
    return { supertype, propertyName, branchKeyword, subtypes };
  }

  private listNamedSchemas(location: SchemaLocation): SchemaLocation[] {
    const [, containerPointer] = /^(\/components\/schemas|\/definitions|\/\$defs)\/[^/]+$/.exec(location.pointer) ?? [];
    const container = containerPointer && this.registry.findLocation(location.document, containerPointer);
    if (!container) return [];
    return Object.entries(container.value as object)
      .filter(([, schema]) => isObject(schema) && schema.allOf !== undefined)
      .map(([name]) => this.registry.getChildLocation(container, [name]));
  }
}

/** Returns the tags that select `subtype`, given its compiled `node`. Tags that `node` itself rejects are omitted. */
function getTags({ propertyName, subtypes }: Hierarchy, subtype: SchemaLocation, node: SchemaNode): string[] {
  const getTagSchemas = (nodes: readonly SchemaNode[]): SchemaNode[] =>
    nodes.flatMap((current) => getPropertySchemas(current, propertyName));
  const isAllowedTag = (tag: string): boolean =>
    getTagSchemas(listConjuncts(node)).every((schema) => isValid(schema, tag));
  const mappedTags = subtypes.get(subtype) ?? [];
  if (mappedTags.length > 0) return mappedTags.filter(isAllowedTag);
  const enumerations = getTagSchemas(listInPlaceNodes(node))
    .flatMap(listConjuncts)
    .filter((schema) => schema.enum || schema.const !== undefined);
  const name =
    getValueAt(subtype.value, ["x-ms-discriminator-value"]) ??
    getValueAt(subtype.value, ["x-discriminator-value"]) ??
    parsePointer(subtype.pointer).at(-1);
  return typeof name === "string" && isAllowedTag(name) && enumerations.every((schema) => isValid(schema, name))
    ? [name]
    : [];
}

/** Constrains the tag property of `node`, which must be `subtype` or include it. The graph must be populated. */
export function requireTag(
  node: MutableNode,
  hierarchy: Hierarchy,
  subtype: SchemaLocation,
  context: ExtensionContext,
): void {
  const tags = getTags(hierarchy, subtype, node);
  if (tags.length === 0) return;
  const properties = new Map([[hierarchy.propertyName, context.createNode(node, { enum: tags })]]);
  addConjunct(node, context.createNode(node, { type: ["object"], required: [hierarchy.propertyName], properties }));
}

/**
 * Returns `branches` as `anyOf` alternatives that each require their tag. Values that match only one branch are
 * preferred: a tool that selects by tag accepts a value that matches several, but a standard validator rejects it.
 */
export function tagBranches(
  branches: readonly SchemaNode[],
  subtypes: readonly (SchemaLocation | undefined)[],
  hierarchy: Hierarchy,
  context: ExtensionContext,
): SchemaNode[] {
  const shouldExclude =
    hierarchy.branchKeyword === "oneOf" && branches.length > 1 && branches.length <= EXCLUSIVE_BRANCHES_MAX;
  return branches.map((branch, index) => {
    const tagged = context.createNode(branch, { refs: [branch] });
    const subtype = subtypes[index];
    if (subtype) requireTag(tagged, hierarchy, subtype, context);
    if (shouldExclude) {
      tagged.preferred = context.createNode(branch, {
        not: context.createNode(branch, { anyOf: branches.toSpliced(index, 1) }),
      });
    }
    return tagged;
  });
}
