/** Parameters that pad an event to an exact depth, node count or byte count. */
import { getUtf8Length, measureEvent } from "../../oracles/events/metrics.ts";
import {
  type CountingConventions,
  DEFAULT_CONVENTIONS,
  MEMBERS_MAX,
  NAME_LENGTH_MAX,
  PARAMETERS_PATH,
  STRING_LENGTH_MAX,
} from "../../src/contracts/event.ts";
import type { Json, JsonObject } from "../../src/core/json.ts";
import { addParameters } from "./baseline.ts";

/** Returns an array or object that contains `members`. */
export type ContainerWrapper = (members: Json[]) => Json;

/** The depth of a direct child of the parameters object. */
export const PARAMETER_DEPTH = PARAMETERS_PATH.length + 1;

const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
/** The number of characters reserved in a long string for ASCII padding, which makes its byte count exact. */
const ASCII_RESERVE = 3;

export const createArrayContainer: ContainerWrapper = (members) => members;

export function createObjectContainer(members: readonly Json[]): JsonObject {
  const object: Record<string, Json> = {};
  for (let index = 0; index < members.length; index++) object[LETTERS[index] ?? `a${index}`] = members[index];
  return object;
}

export function nestValue(value: Json, levels: number, wrapMembers: ContainerWrapper): Json {
  return levels <= 0 ? value : nestValue(wrapMembers([value]), levels - 1, wrapMembers);
}

/** Splits `total` into `count` integers that differ by at most 1. */
function splitTotal(total: number, count: number): number[] {
  const sizes: number[] = [];
  for (let index = 0; index < count; index++) sizes.push(Math.floor((total + index) / count));
  return sizes;
}

/** Returns one container of all `members`, with the fewest nested containers that `MEMBERS_MAX` allows. */
function packMembers(members: Json[], wrapMembers: ContainerWrapper): Json {
  if (members.length <= MEMBERS_MAX) return wrapMembers(members);
  return packMembers(createChunks(members).map(wrapMembers), wrapMembers);
}

export function createChunks<Item>(items: readonly Item[]): Item[][] {
  const count = Math.ceil(items.length / MEMBERS_MAX);
  return Array.from({ length: count }, (_, index) => items.slice(index * MEMBERS_MAX, (index + 1) * MEMBERS_MAX));
}

function buildTree(nodeCount: number, wrapMembers: ContainerWrapper, generateLeaf: () => Json): Json {
  if (nodeCount <= 1) return generateLeaf();
  const width =
    nodeCount - 1 <= MEMBERS_MAX ? nodeCount - 1 : Math.min(MEMBERS_MAX, Math.ceil((nodeCount - 1) / MEMBERS_MAX));
  return wrapMembers(
    splitTotal(nodeCount - 1, width).map((subtreeSize) => buildTree(subtreeSize, wrapMembers, generateLeaf)),
  );
}

export function padEventToDepth(
  event: Json,
  depth: number,
  wrapMembers: ContainerWrapper,
  leaf: Json,
  conventions: CountingConventions = {},
): Json {
  const { rootDepth, scalarsHaveDepth } = { ...DEFAULT_CONVENTIONS, ...conventions };
  const isLeafCounted = scalarsHaveDepth || (typeof leaf === "object" && leaf !== null);
  const levels = depth - rootDepth - PARAMETER_DEPTH + (isLeafCounted ? 0 : 1);
  return addParameters(event, { d: nestValue(leaf, levels, wrapMembers) });
}

/** Returns undefined if `event` already has too many nodes. */
export function padEventToNodeCount(
  event: Json,
  nodeCount: number,
  wrapMembers: ContainerWrapper,
  generateLeaf: () => Json,
  conventions: CountingConventions = {},
): Json | undefined {
  const countMissingNodes = (value: Json): number => nodeCount - measureEvent(value, conventions).nodes;
  const missingCount = countMissingNodes(addParameters(event, { n: null })) + 1;
  // If `keysAreNodes` is true, each object member counts as two nodes.
  const treeSize = conventions.keysAreNodes ? (missingCount >> 1) - 1 : missingCount;
  if (treeSize < 1) return undefined;
  const padded = addParameters(event, { n: buildTree(treeSize, wrapMembers, generateLeaf) });
  if (countMissingNodes(padded) === 0) return padded;
  // Under a non-default convention, add the remaining nodes as arrays of scalars. The arrays may also count as nodes.
  for (let scalarCount = countMissingNodes(padded); scalarCount >= 0; scalarCount--) {
    const completed = addParameters(padded, { m: packMembers(Array<Json>(scalarCount).fill(0), createArrayContainer) });
    const remainder = countMissingNodes(completed);
    if (remainder >= 0) return remainder === 0 ? completed : undefined;
  }
  return undefined;
}

function buildString(byteCount: number, character: string): string {
  const width = getUtf8Length(character);
  return character.repeat(Math.floor(byteCount / width)) + "a".repeat(byteCount % width);
}

/** Builds the same padding structure twice: first empty, to measure its overhead, then with the remaining bytes. */
function padEventToByteCount(
  event: Json,
  byteCount: number,
  capacity: number,
  buildPadding: (sizes: number[]) => Json,
): Json | undefined {
  const count = Math.ceil((byteCount - measureEvent(event).bytes) / capacity);
  if (count < 1) return undefined;
  const paddingByteCount =
    byteCount - measureEvent(addParameters(event, { t: buildPadding(splitTotal(0, count)) })).bytes;
  return paddingByteCount < 0
    ? undefined
    : addParameters(event, { t: buildPadding(splitTotal(paddingByteCount, count)) });
}

export function padBytesInValues(
  event: Json,
  byteCount: number,
  character: string,
  wrapMembers: ContainerWrapper,
): Json | undefined {
  const capacity = getUtf8Length(character) * (STRING_LENGTH_MAX - ASCII_RESERVE);
  return padEventToByteCount(event, byteCount, capacity, (sizes) =>
    packMembers(
      sizes.map((size) => buildString(size, character)),
      wrapMembers,
    ),
  );
}

export function padBytesInKeys(
  event: Json,
  byteCount: number,
  character: string,
  wrapMembers: ContainerWrapper,
): Json | undefined {
  const capacity = getUtf8Length(character) * (NAME_LENGTH_MAX - 1 - ASCII_RESERVE);
  const buildObject = (sizes: number[]): Json => {
    const object: Record<string, Json> = {};
    for (const [index, size] of sizes.entries()) object[LETTERS[index] + buildString(size, character)] = 0;
    return object;
  };
  return padEventToByteCount(event, byteCount, capacity, (sizes) =>
    packMembers(createChunks(sizes).map(buildObject), wrapMembers),
  );
}
