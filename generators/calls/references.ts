/**
 * Arguments that refer to the results of earlier calls. A result is known only when the sequence runs, and differs
 * between implementations if it is an identifier or a handle.
 *
 * - `{ "$Result": [index, fallback] }` is the result of call `index`, or the first of its members that is valid in that
 *   position. If there is none, it is `fallback`.
 * - `{ "$ResultOf": [method, ...path] }` is the latest result of `method`, at `path`, regardless of its type. As a
 *   fallback,
 *   it takes that result from call `index`. If there is no such result, the call is skipped.
 */
import { getValueAt, isArray, isObject, type Json, type Path, replaceValueAt } from "../../src/core/json.ts";
import { createSnapshot } from "../../src/core/snapshot.ts";
import { getDollarKey } from "../../src/core/value-codec.ts";
import { type ArgumentsSource, acceptsArgument } from "./arguments.ts";

/** A result is searched to this depth, and at most this many of its nodes are tried. */
const MEMBER_DEPTH_MAX = 3;
const MEMBERS_MAX = 24;

/** The recorded result of a method that returns its own instance. */
export const SELF_RESULT = "[this]";

export type Call = { readonly method: string; readonly arguments: readonly Json[] };
export type CallSequence = { readonly constructorArguments: readonly Json[]; readonly calls: readonly Call[] };

export interface Reference {
  /** The location of the reference in the arguments. */
  readonly path: Path;
  /** The index of the referenced call. Undefined for a `$ResultOf` that is not inside a `$Result`. */
  readonly callIndex: number | undefined;
  readonly fallback: Json;
}

/** The member of an earlier result to which one reference resolves. */
export interface Binding {
  readonly path: Path;
  readonly callIndex: number;
  readonly resultPath: Path;
  /** True if the original member must be passed by identity, because the arguments do not contain its encoding. */
  readonly isHandle: boolean;
}

/** Returns the schema of a parameter that receives a result of `method`, or the member of that result at `path`. */
export function fromResult(method: string, ...path: Path): { readonly const: Json } {
  return { const: { $ResultOf: [method, ...path] } };
}

/** Returns the method and the path of a `$ResultOf`, or undefined for any other value. */
export function parseResultSelector(value: Json | undefined): readonly [method: string, ...path: Path] | undefined {
  const payload = isObject(value) ? value.$ResultOf : undefined;
  return isArray(payload) && typeof payload[0] === "string" ? (payload as [string]) : undefined;
}

export function createReference(callIndex: number, fallback: Json): Json {
  return { $Result: [callIndex, fallback] };
}

export function hasReference(value: Json): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (isArray(value)) {
    for (let index = 0; index < value.length; index++) if (hasReference(value[index])) return true;
    return false;
  }
  for (const key in value) if (key === "$Result" || key === "$ResultOf" || hasReference(value[key])) return true;
  return false;
}

export function listReferences(value: Json, path: Path = []): Reference[] {
  if (!hasReference(value)) return [];
  if (parseResultSelector(value)) return [{ path, callIndex: undefined, fallback: value }];
  const payload = isObject(value) && getDollarKey(value) === "$Result" ? value.$Result : undefined;
  if (isArray(payload) && payload.length === 2 && typeof payload[0] === "number")
    return [{ path, callIndex: payload[0], fallback: payload[1] }];
  const references: Reference[] = [];
  for (const [segment, child] of isArray(value) ? value.entries() : Object.entries(value as object))
    if (hasReference(child)) references.push(...listReferences(child, [...path, segment]));
  return references;
}

/** Returns `args` with each of `references` replaced by its fallback value. */
export function applyFallbacks(args: Json, references = listReferences(args)): Json {
  return references.reduce((root, { path, fallback }) => replaceValueAt(root, path, fallback), args);
}

export function getMember(result: unknown, path: Path): unknown {
  return path.reduce<unknown>((value, key) => (value as Record<string, unknown> | undefined)?.[key], result);
}

/** Returns the paths in `snapshot`, breadth first. Those that end in `preferredKey` or "id" precede the other members. */
function listMemberPaths(snapshot: Json, preferredKey: string | number | undefined): Path[] {
  const paths: Path[] = [[]];
  if (typeof snapshot !== "object") return paths;
  for (const path of paths) {
    const value = getValueAt(snapshot, path);
    if (typeof value !== "object" || value === null || path.length === MEMBER_DEPTH_MAX || getDollarKey(value))
      continue;
    const keys = isArray(value) ? [...value.keys()] : Object.keys(value);
    for (const key of keys.slice(0, MEMBERS_MAX - paths.length)) paths.push([...path, key]);
  }
  const getPriority = (path: Path): number =>
    path.length === 0
      ? 0
      : typeof preferredKey === "string" && path.at(-1) === preferredKey
        ? 1
        : path.at(-1) === "id"
          ? 2
          : 3;
  return paths.sort((left, right) => getPriority(left) - getPriority(right));
}

/**
 * Returns the index of the call that a `$ResultOf` in `calls[index]` refers to, or -1. If `results` is unknown, every
 * call is assumed to have a result.
 */
export function findProducerIndex(
  calls: readonly { readonly method: string }[],
  index: number,
  { callIndex = -1, fallback }: Omit<Reference, "path">,
  results: readonly unknown[] | undefined,
): number {
  const [producer, ...resultPath] = parseResultSelector(fallback) ?? [];
  const hasResult = (position: number): boolean =>
    position < index &&
    calls[position]?.method === producer &&
    (!results || (getMember(results[position], resultPath) ?? null) !== null);
  return hasResult(callIndex) ? callIndex : calls.findLastIndex((_, position) => hasResult(position));
}

/**
 * Resolves the references of `calls[index]` against `results`, the copied return values of the earlier calls. Returns
 * the arguments with all bindings except handles applied, or undefined if the call must be skipped. If the results are
 * unknown, `assumesResults` binds each reference to the whole result.
 */
export function resolveReferences(
  source: ArgumentsSource,
  calls: readonly Call[],
  index: number,
  results: readonly unknown[],
  assumesResults = false,
): { readonly args: Json; readonly bindings: readonly Binding[] } | undefined {
  const references = listReferences(calls[index].arguments);
  const bindings: Binding[] = [];
  let args = applyFallbacks(calls[index].arguments, references);
  for (const { path, callIndex, fallback } of references) {
    const [producer, ...resultPath] = parseResultSelector(fallback) ?? [];
    if (producer !== undefined) {
      const producerIndex = findProducerIndex(
        calls,
        index,
        { callIndex, fallback },
        assumesResults ? undefined : results,
      );
      if (producerIndex === -1) return undefined;
      bindings.push({ path, callIndex: producerIndex, resultPath, isHandle: true });
      continue;
    }
    const result = results[callIndex as number];
    if (result === SELF_RESULT) continue;
    if (result === undefined || result === null) {
      if (assumesResults) bindings.push({ path, callIndex: callIndex as number, resultPath: [], isHandle: false });
      continue;
    }
    const snapshot = typeof result === "string" || Number.isFinite(result) ? (result as Json) : createSnapshot(result);
    const substituteMember = (memberPath: Path): Json =>
      replaceValueAt(args, path, getValueAt(snapshot, memberPath) as Json);
    const memberPath = listMemberPaths(snapshot, path.at(-1)).find((candidate) =>
      acceptsArgument(source, substituteMember(candidate), path[0] as number),
    );
    if (!memberPath) continue;
    args = substituteMember(memberPath);
    bindings.push({ path, callIndex: callIndex as number, resultPath: memberPath, isHandle: false });
  }
  return { args, bindings };
}
