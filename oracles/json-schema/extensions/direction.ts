/** A `readOnly` property is absent from requests and a `writeOnly` property from responses, even if it is required. */
import { isObject } from "../../../src/core/json.ts";
import { getNonNullSchema, listConjuncts } from "../graph.ts";
import type { SchemaNode } from "../node.ts";
import type { Direction, ExtensionContext, MutableNode } from "./context.ts";

const EXCLUDING_KEYWORDS = { request: "readOnly", response: "writeOnly" } as const;

/** Returns the direction of the schema at `pointer` in an OpenAPI document, unless both directions may use it. */
export function inferDirection(pointer: string): Direction | undefined {
  const [, container] =
    /^\/(?:paths\/[^/]+\/(?:[a-z]+\/)??|components\/)?(requestBod|parameters|responses)/.exec(pointer) ?? [];
  return container === undefined ? undefined : container === "responses" ? "response" : "request";
}

function listMarkedNames(node: SchemaNode, keywords: readonly string[]): string[] {
  const hasMarkerKeyword = ({ source }: SchemaNode): boolean =>
    isObject(source) && keywords.some((keyword) => source[keyword] === true);
  return [...(node.properties ?? [])].flatMap(([name, child]) =>
    listConjuncts(child).some(hasMarkerKeyword) ? [name] : [],
  );
}

export class DirectionFilter {
  /** The `readOnly` or `writeOnly` property names of each node, recorded before their subschemas are replaced. */
  private readonly markedNames = new Map<SchemaNode, readonly string[]>();
  private readonly context: ExtensionContext;

  constructor(context: ExtensionContext) {
    this.context = context;
  }

  /** The graph must be populated, and the in-place subschemas of `node` must already be filtered. */
  filterProperties(node: MutableNode): void {
    const { context } = this;
    const { direction } = context;
    if (!node.properties && !node.allOf && !node.refs) return;
    const keywords = direction ? [EXCLUDING_KEYWORDS[direction]] : Object.values(EXCLUDING_KEYWORDS);
    const names = new Set([
      ...listMarkedNames(node, keywords),
      ...[...(node.refs ?? []), ...(node.allOf ?? [])].flatMap((child) => this.markedNames.get(child) ?? []),
    ]);
    if (names.size === 0 || (!direction && !context.isInterpretation("lenient"))) return;
    this.markedNames.set(node, [...names]);
    this.removeRequiredNames(node, names);
    const isForbidden = direction && context.isInterpretation("strict");
    // A server may ignore a read-only property instead of validating it.
    const isIgnored = direction === "request" && context.isInterpretation("lenient");
    const declaredNames = [...names].filter((name) => node.properties?.has(name));
    if ((!isForbidden && !isIgnored) || declaredNames.length === 0) return;
    const properties = new Map(node.properties);
    for (const name of declaredNames) {
      const child = properties.get(name) as SchemaNode;
      properties.set(name, context.createNode(child, { never: isForbidden || undefined }));
    }
    node.properties = properties;
  }

  /**
   * Removes `names` from `required`. Subschemas of `node` that require one are copied, because other schemas may share
   * them.
   */
  private removeRequiredNames(node: MutableNode, names: ReadonlySet<string>): void {
    const copyRelaxedNode = (child: SchemaNode): SchemaNode => {
      if (!listConjuncts(child).some(({ required }) => required?.some((name) => names.has(name)))) return child;
      const copy = { ...child, id: this.context.createNode(child, {}).id };
      this.removeRequiredNames(copy, names);
      return copy;
    };
    node.required = node.required?.filter((name) => !names.has(name));
    if (getNonNullSchema(node)) node.else = copyRelaxedNode(node.else as SchemaNode);
    node.refs = node.refs?.map(copyRelaxedNode);
    node.allOf = node.allOf?.map(copyRelaxedNode);
  }
}
