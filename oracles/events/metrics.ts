/** The metrics that the aggregate and Unicode rules check. */
import type { CountingConventions } from "../../src/contracts/event.ts";
import { isArray, type Json, type Path } from "../../src/core/json.ts";

export interface EventMetrics {
  depth: number;
  nodes: number;
  bytes: number;
  /** The first string or key that contains a lone surrogate. */
  illFormed?: { readonly path: Path; readonly key?: string };
}

/** Greater than any configurable depth limit, and safe for recursion. Deeper nodes are not visited. */
export const DEPTH_MEASURED_MAX = 128;

const LONE_SURROGATE = /\p{Surrogate}/u;
const NOT_ASCII = /[^\0-\x7f]/;

/** A lone surrogate counts as three bytes, like the replacement character. */
export function getUtf8Length(value: string): number {
  if (!NOT_ASCII.test(value)) return value.length;
  let bytes = 0;
  for (let index = 0; index < value.length; index++) {
    const codePoint = value.codePointAt(index) as number;
    bytes += codePoint < 0x80 ? 1 : codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
    if (codePoint >= 0x10000) index++;
  }
  return bytes;
}

/**
 * The counts needed to compute the depth and the node count under any counting convention. `containerLevel` starts at
 * 0.
 */
interface EventCounts extends EventMetrics {
  containerLevel: number;
  containers: number;
  keys: number;
}

export function measureEvent(root: Json, conventions: CountingConventions = {}): EventMetrics {
  const counts: EventCounts = {
    depth: 0,
    nodes: 0,
    bytes: 0,
    illFormed: undefined,
    containerLevel: 0,
    containers: 0,
    keys: 0,
  };
  visitNode(root, 0, [], counts);
  const { rootDepth = 0, scalarsHaveDepth = true, keysAreNodes = false, containersAreNodes = true } = conventions;
  return {
    depth: rootDepth + (scalarsHaveDepth ? counts.depth : counts.containerLevel),
    nodes: counts.nodes + (keysAreNodes ? counts.keys : 0) - (containersAreNodes ? 0 : counts.containers),
    bytes: counts.bytes,
    illFormed: counts.illFormed,
  };
}

export function describeMetrics(event: Json, conventions?: CountingConventions): string {
  const { depth, nodes, bytes } = measureEvent(event, conventions);
  return ` (depth ${depth}, ${nodes} ${nodes === 1 ? "node" : "nodes"}, ${bytes} bytes)`;
}

/** The first `depth` entries of `segments` are the path of `value`. */
function visitNode(value: Json, depth: number, segments: (string | number)[], metrics: EventCounts): void {
  metrics.nodes++;
  metrics.depth = Math.max(metrics.depth, depth);
  if (typeof value === "string" && !measureString(value, metrics))
    metrics.illFormed ??= { path: segments.slice(0, depth) };
  if (typeof value !== "object" || value === null) return;
  metrics.containers++;
  metrics.containerLevel = Math.max(metrics.containerLevel, depth);
  if (depth === DEPTH_MEASURED_MAX) return;
  if (isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      segments[depth] = index;
      visitNode(value[index], depth + 1, segments, metrics);
    }
    return;
  }
  for (const key in value) {
    metrics.keys++;
    if (!measureString(key, metrics)) metrics.illFormed ??= { path: segments.slice(0, depth), key };
    segments[depth] = key;
    visitNode(value[key], depth + 1, segments, metrics);
  }
}

/** Adds the byte length of `value` to `metrics`. Returns true if `value` is well-formed. */
function measureString(value: string, metrics: EventMetrics): boolean {
  const bytes = getUtf8Length(value);
  metrics.bytes += bytes;
  return bytes === value.length || !LONE_SURROGATE.test(value);
}
