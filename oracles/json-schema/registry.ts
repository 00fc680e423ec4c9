/** Resolves subschemas by URI: documents, their `$id` resources, anchors and JSON pointers. */
import { UsageError } from "../../src/core/errors.ts";
import {
  getValueAt,
  isObject,
  type Json,
  type JsonObject,
  type Path,
  parsePointer,
  toPointer,
} from "../../src/core/json.ts";
import {
  createCustomDialect,
  type Dialect,
  getDefaultDialect,
  getStandardDialect,
  listSubschemas,
  parseDraftUri,
  shouldIgnoreRefSiblings,
} from "./dialect.ts";
import { isUriReference } from "./formats.ts";

export interface SchemaDocument {
  readonly value: Json;
  /** The document name in messages and locations. */
  readonly name: string;
  /** The retrieval URI, which is the base URI for references unless the document has an `$id`. */
  readonly uri: string;
}

/** Returns the document at `uri` (without a fragment) for a reference in `referrer`. */
export type DocumentRetriever = (uri: string, referrer: SchemaDocument) => SchemaDocument | undefined;

/** A subschema with its location and resolution context. */
export interface SchemaLocation {
  readonly value: Json;
  readonly document: SchemaDocument;
  readonly pointer: string;
  readonly dialect: Dialect;
  readonly resource: Resource;
}

/** A schema with its own URI. */
export interface Resource {
  readonly uri: string;
  readonly document: SchemaDocument;
  readonly pointer: string;
  readonly anchors: Map<string, SchemaLocation>;
  /** `$recursiveAnchor` is stored under the empty name. */
  readonly dynamicAnchors: Map<string, SchemaLocation>;
  /**
   * For a schema embedded in a non-schema document: the fallback resource for fragments that the schema does not
   * contain.
   */
  readonly wrapper?: Resource;
}

const NESTING_MAX = 500;

/** An anchor, a URN, or a path with an optional HTTP host: forms that all URI libraries parse identically. */
const PORTABLE_ID = /^(?:#[A-Za-z][\w.:-]*|(?:urn:[a-z]\w+:[\w:.-]+|(?:https?:\/\/[a-z][a-z\d.-]*\/)?\w[\w./-]*)#?)$/;

export function createSchemaError(
  location: Pick<SchemaLocation, "document" | "pointer">,
  path: Path,
  cause: string,
): UsageError {
  const pointer = location.pointer + toPointer(path);
  return new UsageError(`${location.document.name}${pointer === "" ? "" : ` at ${pointer}`}: ${cause}`);
}

/** Resolves `reference` against `base`. Returns the absolute URI and the decoded fragment. */
export function splitReference(reference: string, base: string): [uri: string, fragment: string] {
  const [address] = reference.split("#", 1);
  const fragment = decodePercentEscapes(reference.slice(address.length + 1));
  if (address === "") return [base, fragment];
  // `URL` cannot resolve against a base such as a URN, and real identifiers are not always valid URIs.
  return [URL.canParse(address, base) ? new URL(address, base).href : address, fragment];
}

/** Unlike `decodeURIComponent`, preserves a `%` that starts no escape. */
export function decodePercentEscapes(value: string): string {
  return value.replace(/(?:%[\da-f]{2})+/gi, (escapes) => Buffer.from(escapes.replaceAll("%", ""), "hex").toString());
}

function createResource(uri: string, document: SchemaDocument, pointer: string, wrapper?: Resource): Resource {
  return { uri, document, pointer, anchors: new Map(), dynamicAnchors: new Map(), wrapper };
}

export class Registry {
  private readonly resources = new Map<string, Resource>();
  /** Keyed by document URI, then by pointer. */
  private readonly locations = new Map<string, Map<string, SchemaLocation>>();
  private readonly indexedComponentUris = new Set<string>();
  private readonly retrieveDocument?: DocumentRetriever;
  private readonly isStrict: boolean;

  constructor(retrieveDocument?: DocumentRetriever, isStrict = false) {
    this.retrieveDocument = retrieveDocument;
    this.isStrict = isStrict;
  }

  /** Registers the root `document` and returns the schema at `pointer`. */
  openDocument(document: SchemaDocument, pointer: string, dialect: Dialect): SchemaLocation {
    const root = this.addDocument(document, dialect);
    const value =
      pointer === "" || pointer.startsWith("/") ? getValueAt(document.value, parsePointer(pointer)) : undefined;
    const location = this.getLocationMap(document).get(pointer) ?? root.resource.anchors.get(pointer);
    if (location) return location;
    if (value === undefined) throw createSchemaError(root, [], `there is nothing at #${pointer}`);
    const outer = this.findNearestLocation(document, pointer);
    const resource = createResource(outer.resource.uri, document, pointer, outer.resource);
    return this.indexSchema({ ...outer, value, pointer, resource });
  }

  /** Registers `value` as a subschema of `parent` that is not in its document. `name` must be an unused key. */
  addSubschema(parent: SchemaLocation, name: string, value: Json): SchemaLocation {
    const pointer = parent.pointer + toPointer([name]);
    return this.indexSchema({ ...parent, value, pointer, dialect: getDefaultDialect(true, undefined) });
  }

  /** Returns the target of `reference`, the value of `keyword` at `origin`. */
  resolveReference(origin: SchemaLocation, keyword: string, reference: string): SchemaLocation {
    const [uri, fragment] = splitReference(reference, origin.resource.uri);
    this.assertDefinedBehavior(isUriReference(reference), origin, `${keyword} is not a URI reference`);
    this.assertDefinedBehavior(keyword !== "$recursiveRef" || reference === "#", origin, '$recursiveRef is not "#"');
    if (!reference.startsWith("#/")) this.indexComponents(origin.document);
    const resource =
      uri === origin.resource.uri ? origin.resource : (this.resources.get(uri) ?? this.loadResource(uri, origin));
    const target = resource && this.findFragment(resource, fragment);
    if (target) {
      const isDirect = target.resource === resource || target.pointer === target.resource.pointer;
      this.assertDefinedBehavior(
        isDirect || origin.dialect.draft < 2019,
        origin,
        `${keyword} points through another resource`,
      );
      return target;
    }
    const hint = resource
      ? `: ${resource.document.name} has nothing at #${fragment}`
      : `.\nSchemas are never downloaded. Put the referenced file beside ${origin.document.name}.`;
    throw createSchemaError(origin, [], `cannot resolve ${keyword} ${JSON.stringify(reference)}${hint}`);
  }

  /** Returns the subschema at `path` relative to `location`. */
  getChildLocation(location: SchemaLocation, path: Path): SchemaLocation {
    return this.findLocation(location.document, location.pointer + toPointer(path)) as SchemaLocation;
  }

  listLocations(document: SchemaDocument): Iterable<SchemaLocation> {
    return this.getLocationMap(document).values();
  }

  /**
   * Indexes `components/schemas` of an OpenAPI document, because those schemas can refer to each other by `$id` and by
   * anchor.
   */
  private indexComponents(document: SchemaDocument): void {
    const path = ["components", "schemas"];
    const schemas = getValueAt(document.value, ["openapi"]) === undefined ? null : getValueAt(document.value, path);
    if (!isObject(schemas) || this.indexedComponentUris.has(document.uri)) return;
    this.indexedComponentUris.add(document.uri);
    for (const name of Object.keys(schemas)) this.findLocation(document, toPointer([...path, name]));
  }

  /**
   * Throws in strict mode unless `isDefined`. Guards constructs that real schemas use with an obvious meaning, but that
   * the specification leaves undefined.
   */
  private assertDefinedBehavior(isDefined: boolean, location: SchemaLocation, cause: string): void {
    if (this.isStrict && !isDefined) throw createSchemaError(location, [], cause);
  }

  private findFragment(resource: Resource, fragment: string): SchemaLocation | undefined {
    const isPointer = fragment === "" || fragment.startsWith("/");
    const location = isPointer
      ? this.findLocation(resource.document, resource.pointer + fragment)
      : resource.anchors.get(fragment);
    return location ?? (resource.wrapper && this.findFragment(resource.wrapper, fragment));
  }

  /**
   * Returns the location at `pointer`, which may be outside any schema keyword, such as in the `components` of an
   * OpenAPI document.
   */
  findLocation(document: SchemaDocument, pointer: string): SchemaLocation | undefined {
    const existing = this.getLocationMap(document).get(pointer);
    if (existing) return existing;
    const value = getValueAt(document.value, parsePointer(pointer));
    if (value === undefined) return undefined;
    const location = { ...this.findNearestLocation(document, pointer), value, pointer };
    this.assertDefinedBehavior(false, location, "a reference leads here, where no keyword expects a schema");
    return this.indexSchema(location);
  }

  private findNearestLocation(document: SchemaDocument, pointer: string): SchemaLocation {
    return (
      this.getLocationMap(document).get(pointer) ?? this.findNearestLocation(document, pointer.replace(/\/[^/]*$/, ""))
    );
  }

  private getLocationMap(document: SchemaDocument): Map<string, SchemaLocation> {
    return this.locations.get(document.uri) as Map<string, SchemaLocation>;
  }

  private loadResource(uri: string, origin: SchemaLocation): Resource | undefined {
    const document = this.retrieveDocument?.(uri, origin.document);
    if (!document) return undefined;
    const { resource } = this.locations.get(document.uri)?.get("") ?? this.addDocument(document, origin.dialect);
    this.resources.set(uri, resource);
    return resource;
  }

  private addDocument(document: SchemaDocument, dialect: Dialect): SchemaLocation {
    const { value, uri } = document;
    this.locations.set(uri, new Map());
    const root = this.indexSchema({
      value,
      document,
      pointer: "",
      dialect,
      resource: createResource(uri, document, ""),
    });
    if (!this.resources.has(uri)) this.resources.set(uri, root.resource);
    return root;
  }

  /** Registers a subschema and its descendants. `inherited` has the dialect and resource of the enclosing schema. */
  private indexSchema(inherited: SchemaLocation, depth = 0): SchemaLocation {
    if (depth > NESTING_MAX) {
      const cause = `subschemas are nested deeper than the limit of ${NESTING_MAX} levels, or an object contains itself`;
      throw createSchemaError({ ...inherited, pointer: "" }, [], cause);
    }
    const locations = this.getLocationMap(inherited.document);
    const existing = locations.get(inherited.pointer);
    if (existing) return existing;
    const location = isObject(inherited.value) ? this.registerIdentifiers(inherited, inherited.value) : inherited;
    locations.set(location.pointer, location);
    if (this.isStrict && shouldIgnoreRefSiblings(location.value, location.dialect)) return location;
    for (const [path, value] of listSubschemas(location.value, location.dialect)) {
      this.indexSchema({ ...location, value, pointer: location.pointer + toPointer(path) }, depth + 1);
    }
    return location;
  }

  /** Applies a subschema's `$schema` and `$id`, and records its anchors. */
  private registerIdentifiers(inherited: SchemaLocation, schema: JsonObject): SchemaLocation {
    const dialect =
      typeof schema.$schema === "string" ? this.resolveDialect(inherited, schema.$schema) : inherited.dialect;
    this.assertDefinedBehavior(
      schema.$schema === undefined || inherited.pointer === "",
      inherited,
      "$schema is not at the root",
    );
    const readString = (keyword: string): string | undefined =>
      typeof schema[keyword] === "string" && dialect.keywords.has(keyword) ? schema[keyword] : undefined;
    const id = shouldIgnoreRefSiblings(schema, dialect) ? undefined : (readString("$id") ?? readString("id"));
    const [uri, fragment] = splitReference(id ?? "", inherited.resource.uri);
    this.assertDefinedBehavior(
      id === undefined || PORTABLE_ID.test(id),
      inherited,
      "the identifier is not in a plain form",
    );
    const location = { ...inherited, dialect, resource: this.getOrCreateResource(inherited, uri) };
    const { anchors, dynamicAnchors, pointer } = location.resource;
    const dynamicAnchor = readString("$dynamicAnchor");
    for (const name of [fragment, readString("$anchor"), dynamicAnchor]) {
      if (!name) continue;
      this.assertDefinedBehavior(!anchors.has(name), location, `the anchor ${name} is defined twice`);
      anchors.set(name, location);
    }
    if (dynamicAnchor) dynamicAnchors.set(dynamicAnchor, location);
    const isRoot = pointer === location.pointer;
    this.assertDefinedBehavior(isRoot || id === undefined || id.startsWith("#"), location, `${uri} is defined twice`);
    if (dialect.keywords.has("$recursiveAnchor") && schema.$recursiveAnchor === true) {
      this.assertDefinedBehavior(isRoot, location, "$recursiveAnchor is not at the root of a resource");
      if (isRoot) dynamicAnchors.set("", location);
    }
    return location;
  }

  /** Returns the enclosing resource if its URI is `uri`; otherwise creates a resource. */
  private getOrCreateResource(location: SchemaLocation, uri: string): Resource {
    const outer = location.resource;
    if (uri === outer.uri) return outer;
    const wrapper = outer.pointer === location.pointer ? outer.wrapper : undefined;
    const resource = createResource(uri, location.document, location.pointer, wrapper);
    this.assertDefinedBehavior(!this.resources.has(uri), location, `${uri} is defined twice`);
    if (!this.resources.has(uri)) this.resources.set(uri, resource);
    return resource;
  }

  /**
   * An unresolvable meta-schema leaves the dialect unchanged, because it is usually a standard one under another URI.
   */
  private resolveDialect(location: SchemaLocation, metaUri: string): Dialect {
    const draft = parseDraftUri(metaUri);
    if (draft) return getStandardDialect(draft);
    if (/json-schema\.org\/draft-0[0-3]\//.test(metaUri)) {
      throw createSchemaError(location, ["$schema"], "drafts before 4 are not supported");
    }
    const metaSchema = this.retrieveDocument?.(
      splitReference(metaUri, location.resource.uri)[0],
      location.document,
    )?.value;
    const metaDraft = isObject(metaSchema) ? parseDraftUri(String(metaSchema.$schema)) : undefined;
    if (!metaDraft) return location.dialect;
    const dialect = createCustomDialect(metaSchema as JsonObject, metaDraft);
    if (typeof dialect === "string")
      throw createSchemaError(location, ["$schema"], `requires the unknown vocabulary ${dialect}`);
    return dialect;
  }
}
