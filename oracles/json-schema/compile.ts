/** Compiles a schema into a graph of nodes. Only subschemas reachable from the root are compiled. */
import { isObject, type Json, type JsonObject } from "../../src/core/json.ts";
import { getDefaultDialect } from "./dialect.ts";
import type {
  Direction,
  ExtensionContext,
  FormatDefinition,
  Interpretation,
  MutableNode,
} from "./extensions/context.ts";
import { addConjunct } from "./extensions/context.ts";
import { DirectionFilter, inferDirection } from "./extensions/direction.ts";
import { HierarchyIndex, requireTag, tagBranches } from "./extensions/discriminator.ts";
import { applyFormat } from "./extensions/formats.ts";
import { applyKubernetesKeywords } from "./extensions/kubernetes.ts";
import { applyNullable } from "./extensions/nullable.ts";
import { getInPlaceChildren } from "./graph.ts";
import { EMPTY_KEYWORDS, KeywordReader, type NodeResolver } from "./keywords.ts";
import type { Draft, Keywords, SchemaNode } from "./node.ts";
import {
  createSchemaError,
  type DocumentRetriever,
  Registry,
  type SchemaLocation,
  splitReference,
} from "./registry.ts";

/** About 20 times the size of the largest published schemas. Dynamic references can multiply nodes without bound. */
const NODES_MAX = 1_000_000;
/** Maximum length of a chain of subschemas that apply to one value. Validation recurses along the chain. */
const IN_PLACE_DEPTH_MAX = 200;

/** Excludes the long s and the Kelvin sign, which only some engines match with `s` and `k` when they ignore case. */
const WITHOUT_ASCII_CASE_VARIANTS = "^[^\\u017f\\u212a]*$";

export interface CompileOptions {
  /** The document name in messages and locations. */
  readonly name?: string;
  /** The absolute base URI for references, unless an `$id` overrides it. */
  readonly baseUri?: string;
  /** The JSON pointer or anchor of the schema, if it is not the whole document. */
  readonly pointer?: string;
  readonly retrieve?: DocumentRetriever;
  /** Defaults to true. */
  readonly assertFormats?: boolean;
  /**
   * The draft of a schema without `$schema`. Defaults to 2020-12 with the keyword forms of older drafts also accepted.
   */
  readonly defaultDraft?: Draft;
  /** Also compiles unreferenced subschemas, and rejects constructs that the specification leaves undefined. */
  readonly isStrict?: boolean;
  /** Reads the JSON Schema specification only: no OpenAPI or Kubernetes keywords, and no foreign patterns. */
  readonly ignoresExtensions?: boolean;
  /** Defaults to the direction that `pointer` implies in an OpenAPI document. */
  readonly direction?: Direction;
  /** Additional formats by name. They replace built-in formats with the same name. */
  readonly formats?: Readonly<Record<string, FormatDefinition>>;
}

/** The state that dynamic references depend on: the outermost location of each dynamic anchor on the current path. */
interface DynamicScope {
  readonly anchors: ReadonlyMap<string, SchemaLocation>;
  readonly nodes: Map<SchemaLocation, SchemaNode>;
  /**
   * The nodes of discriminator supertypes as included by their subtypes: without a tag constraint or an `anyOf` of
   * subtypes.
   */
  readonly baseNodes: Map<SchemaLocation, SchemaNode>;
}

interface PendingNode {
  readonly node: MutableNode;
  readonly location: SchemaLocation;
  readonly scope: DynamicScope;
  readonly isBase: boolean;
}

const rootOrigins = new WeakMap<SchemaNode, { readonly compiler: SchemaCompiler; readonly location: SchemaLocation }>();

/**
 * Throws a `UsageError` with the location if `schema` is malformed, or a reference is unresolvable or recurses
 * infinitely.
 */
export function compileSchema(schema: Json, options: CompileOptions = {}): SchemaNode {
  const { name = "schema", baseUri = "quarrel:/schema", pointer = "" } = options;
  const registry = new Registry(options.retrieve, options.isStrict);
  const root = registry.openDocument(
    { value: schema, name, uri: baseUri },
    pointer,
    getDefaultDialect(schema, options.defaultDraft),
  );
  const compiler = new SchemaCompiler(registry, {
    ...options,
    direction: options.direction ?? inferDirection(pointer),
  });
  return compiler.compileLocation(root, options.isStrict ? [...registry.listLocations(root.document)] : []);
}

/** Returns `root` compiled under `interpretation`, or `root` itself if the interpretation cannot affect it. */
export function interpretSchema(root: SchemaNode, interpretation: Interpretation): SchemaNode {
  const origin = rootOrigins.get(root);
  return origin?.compiler.isAmbiguous
    ? origin.compiler.getVariant(interpretation).compileLocation(origin.location)
    : root;
}

/** Returns a warning for each kind of construct in `root` that generated values may not satisfy. */
export function getSchemaWarnings(root: SchemaNode): string[] {
  return rootOrigins.get(root)?.compiler.listWarnings() ?? [];
}

/** Compiles any number of schemas of one registry, which share their common subschemas. */
export class SchemaCompiler implements ExtensionContext {
  /** True if a compiled construct depends on the interpretation. */
  isAmbiguous = false;
  readonly direction: CompileOptions["direction"];
  readonly formats: CompileOptions["formats"];
  private nodeCount = 0;
  /** The queue grows during iteration, so a long reference chain needs no deep recursion. */
  private readonly queue = new Map<SchemaNode, PendingNode>();
  private readonly scopes = new Map<string, DynamicScope>();
  /** The length of the longest in-place chain from each node; `undefined` while the node is being visited. */
  private readonly heights = new Map<SchemaNode, number | undefined>();
  /** Maps each warning to the first location at which it occurred. */
  private readonly warnings = new Map<string, SchemaLocation>();
  private readonly directionFilter = new DirectionFilter(this);
  private readonly hierarchies: HierarchyIndex;
  private readonly registry: Registry;
  private readonly options: CompileOptions;
  private readonly interpretation: Interpretation;
  private readonly variants: Map<Interpretation, SchemaCompiler>;

  constructor(
    registry: Registry,
    options: CompileOptions,
    interpretation: Interpretation = "default",
    variants = new Map<Interpretation, SchemaCompiler>(),
  ) {
    this.registry = registry;
    this.options = options;
    this.interpretation = interpretation;
    this.variants = variants.set(interpretation, this);
    this.hierarchies = new HierarchyIndex(registry);
    this.direction = options.direction;
    this.formats = options.formats;
  }

  getVariant(interpretation: Interpretation): SchemaCompiler {
    return (
      this.variants.get(interpretation) ??
      new SchemaCompiler(this.registry, this.options, interpretation, this.variants)
    );
  }

  /** Returns the node of `location`. `otherLocations` are compiled only for their errors. */
  compileLocation(location: SchemaLocation, otherLocations: readonly SchemaLocation[] = []): SchemaNode {
    try {
      const [root] = [location, ...otherLocations].map((current) => this.getOrCreateNode(current, this.getRootScope()));
      for (const pending of this.queue.values()) this.populateNode(pending);
      for (const node of this.queue.keys()) this.completeNode(node, 0);
      rootOrigins.set(root, { compiler: this, location });
      return root;
    } catch (error) {
      // Remove the incomplete nodes from the cache, so that later schemas do not reuse them.
      for (const { location, scope, isBase } of this.queue.values())
        (isBase ? scope.baseNodes : scope.nodes).delete(location);
      throw error;
    } finally {
      this.queue.clear();
    }
  }

  listWarnings(): string[] {
    return Array.from(this.warnings, ([warning, location]) => `${createSchemaError(location, [], warning).message}.`);
  }

  isInterpretation(interpretation: Interpretation): boolean {
    this.isAmbiguous = true;
    return this.interpretation === interpretation;
  }

  createNode({ file, pointer, draft }: SchemaNode, keywords: Keywords, source: JsonObject = {}): MutableNode {
    return Object.assign({ id: this.nodeCount++, file, pointer, draft, source }, EMPTY_KEYWORDS, keywords);
  }

  compileInlineSchema(location: SchemaLocation, name: string, schema: Json): SchemaNode {
    return this.getOrCreateNode(this.registry.addSubschema(location, name, schema), this.getRootScope());
  }

  addWarning(location: SchemaLocation, warning: string): void {
    this.warnings.getOrInsert(warning, location);
  }

  private populateNode(pending: PendingNode): void {
    const { node, location, scope } = pending;
    const { ignoresExtensions, assertFormats = true } = this.options;
    const reader = new KeywordReader(
      location,
      this.createResolver(location, scope),
      ignoresExtensions ? undefined : this,
    );
    reader.populateNode(node, assertFormats);
    if (ignoresExtensions || !isObject(location.value)) return;
    applyKubernetesKeywords(node, location, this);
    applyFormat(node, location, this);
    if (node.pattern?.source.includes("(?i") && this.isInterpretation("strict"))
      addConjunct(node, this.compileInlineSchema(location, "pattern", { pattern: WITHOUT_ASCII_CASE_VARIANTS }));
    this.connectSubtypes(pending);
  }

  /** Sets `node.anyOf` to the subtypes of a discriminator supertype, unless `isBase` is true. */
  private connectSubtypes({ node, location, scope, isBase }: PendingNode): void {
    const hierarchy = this.hierarchies.getHierarchy(location);
    if (!hierarchy) return;
    const { branchKeyword, subtypes } = hierarchy;
    if (branchKeyword && isBase) node[branchKeyword] = undefined;
    if (branchKeyword || isBase || subtypes.size === 0 || !this.isInterpretation("strict")) return;
    node.anyOf = [...subtypes.keys()].map((subtype) => this.getOrCreateNode(subtype, scope, true));
  }

  /** Applies the extensions that depend on the subschemas of `node`. Its in-place subschemas must be complete. */
  private applyGraphExtensions({ node, location, isBase }: PendingNode): void {
    if (this.options.ignoresExtensions || !isObject(location.value)) return;
    const hierarchy = isBase ? undefined : this.hierarchies.getHierarchy(location);
    const keyword = hierarchy?.branchKeyword ?? "anyOf";
    const branches = node[keyword];
    if (hierarchy && branches) {
      const subtypes = hierarchy.branchKeyword
        ? this.hierarchies.listTargets(location, keyword)
        : [...hierarchy.subtypes.keys()];
      const anyOf = this.isInterpretation("lenient") ? branches : tagBranches(branches, subtypes, hierarchy, this);
      node[keyword] = undefined;
      if (node.anyOf) node.allOf = [...(node.allOf ?? []), this.createNode(node, { anyOf })];
      else node.anyOf = anyOf;
    }
    const inherited = isBase || hierarchy ? undefined : this.hierarchies.findInheritedHierarchy(location);
    if (inherited && this.isInterpretation("strict")) requireTag(node, inherited, location, this);
    this.directionFilter.filterProperties(node);
    applyNullable(node, location, this);
  }

  private createResolver(location: SchemaLocation, scope: DynamicScope): NodeResolver {
    return {
      resolveChild: (path) => this.getOrCreateNode(this.registry.getChildLocation(location, path), scope),
      resolveReference: (keyword, reference) => {
        const target = this.registry.resolveReference(location, keyword, reference);
        if (keyword === "$ref") {
          const isBase = !this.options.ignoresExtensions && this.hierarchies.isInheritance(location, target);
          return this.getOrCreateNode(target, scope, isBase);
        }
        const [, anchor] = splitReference(reference, location.resource.uri);
        // A reference is dynamic only if its static target is a dynamic anchor with the requested name.
        const isDynamic = target.resource.dynamicAnchors.get(anchor) === target;
        return this.getOrCreateNode((isDynamic && scope.anchors.get(anchor)) || target, scope);
      },
    };
  }

  private getOrCreateNode(location: SchemaLocation, outerScope: DynamicScope, isBase = false): SchemaNode {
    const scope = this.enterScope(outerScope, location);
    return (isBase ? scope.baseNodes : scope.nodes).getOrInsertComputed(location, () => {
      if (this.nodeCount >= NODES_MAX)
        throw createSchemaError(location, [], `more than the limit of ${NODES_MAX} subschemas`);
      const { document, pointer, dialect, value } = location;
      const node = { id: this.nodeCount++, file: document.name, pointer, draft: dialect.draft, source: value };
      this.queue.set(node, { node, location, scope, isBase });
      return node;
    });
  }

  private getRootScope(): DynamicScope {
    return this.scopes.getOrInsertComputed("", () => ({ anchors: new Map(), nodes: new Map(), baseNodes: new Map() }));
  }

  private enterScope(outerScope: DynamicScope, { resource }: SchemaLocation): DynamicScope {
    if ([...resource.dynamicAnchors.keys()].every((name) => outerScope.anchors.has(name))) return outerScope;
    const anchors = new Map([...resource.dynamicAnchors, ...outerScope.anchors]);
    const key = JSON.stringify(
      [...anchors.values()].map((location) => [location.document.uri, location.pointer]).sort(),
    );
    return this.scopes.getOrInsertComputed(key, () => ({ anchors, nodes: new Map(), baseNodes: new Map() }));
  }

  /** Completes the in-place subschemas of `node` and then `node`, and returns its height. */
  private completeNode(node: SchemaNode, depth: number): number {
    const pending = this.queue.get(node);
    let height = this.heights.get(node);
    if (!pending) return height ?? 0;
    if (height === undefined && this.heights.has(node)) {
      throw createSchemaError(
        pending.location,
        [],
        "refers back to itself without moving into the value, so validation would never end",
      );
    }
    if (depth + (height ?? 0) > IN_PLACE_DEPTH_MAX) {
      throw createSchemaError(
        pending.location,
        [],
        `more than the limit of ${IN_PLACE_DEPTH_MAX} subschemas apply one inside another`,
      );
    }
    if (height !== undefined) return height;
    this.heights.set(node, undefined);
    height = getInPlaceChildren(node).reduce(
      (maxHeight, child) => Math.max(maxHeight, this.completeNode(child, depth + 1) + 1),
      0,
    );
    this.heights.set(node, height);
    this.applyGraphExtensions(pending);
    return height;
  }
}
