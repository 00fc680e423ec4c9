/**
 * Detects a validator that counts depth or nodes by a different convention, and reports the setting that selects it.
 */
import {
  createArrayContainer,
  createObjectContainer,
  padEventToDepth,
  padEventToNodeCount,
} from "../../../generators/events/padding.ts";
import { measureEvent } from "../../../oracles/events/metrics.ts";
import { type CountingConventions, DEFAULT_CONVENTIONS, type EventLimits } from "../../contracts/event.ts";
import type { Json } from "../../core/json.ts";
import type { Experiment } from "../../core/suite.ts";
import { toSymmetricCause } from "../acceptance/probe.ts";
import { MINIMAL_EVENT } from "./shrink.ts";

type Rule = "depth" | "nodes";

const CAUSE_PREFIX = "convention ";
const LEAVES: readonly Json[] = [0, null, "", [], {}];
const CONVENTIONS_BY_RULE: Readonly<Record<Rule, readonly CountingConventions[]>> = {
  depth: [0, 1].flatMap((rootDepth) => [true, false].map((scalarsHaveDepth) => ({ rootDepth, scalarsHaveDepth }))),
  nodes: [false, true].flatMap((keysAreNodes) =>
    [true, false].map((containersAreNodes) => ({ keysAreNodes, containersAreNodes })),
  ),
};

/** Yields events at the limit of `rule` and one above it, built from every kind of container and leaf. */
function* generateProbes(rule: Rule, limits: EventLimits): Iterable<Json | undefined> {
  for (const total of [limits[rule], limits[rule] + 1]) {
    for (const wrapMembers of [createArrayContainer, createObjectContainer]) {
      for (const leaf of LEAVES) {
        yield rule === "depth"
          ? padEventToDepth(MINIMAL_EVENT, total, wrapMembers, leaf, limits)
          : padEventToNodeCount(MINIMAL_EVENT, total, wrapMembers, () => leaf, limits);
      }
    }
  }
}

/** Returns true if the subject fails exactly those of `probes` on which `limits` and `otherLimits` disagree. */
function* followsConvention(
  rule: Rule,
  limits: EventLimits,
  otherLimits: EventLimits,
  probes: Iterable<Json | undefined>,
): Experiment<Json, boolean> {
  for (const probe of probes) {
    if (probe === undefined) continue;
    const [isValid, isValidOtherwise] = [limits, otherLimits].map(
      (item) => measureEvent(probe, item)[rule] <= item[rule],
    );
    const verdict = yield probe;
    const isProbeMisclassified = verdict?.kind === "fail" && verdict.failure.startsWith("wrongly-");
    if (isValid === isValidOtherwise ? verdict?.kind !== "pass" : !isProbeMisclassified) return false;
  }
  return true;
}

/**
 * Returns the cause for a convention that explains `input` and both sides of the limit, or `cause` if there is none.
 */
export function* diagnoseConvention(limits: EventLimits, input: Json, cause: string): Experiment<Json> {
  const rule = (["depth", "nodes"] as const).find((name) => cause === toSymmetricCause(name));
  const current = { ...DEFAULT_CONVENTIONS, ...limits };
  for (const conventions of rule ? CONVENTIONS_BY_RULE[rule] : []) {
    const changes = Object.entries(conventions).filter(
      ([name, value]) => current[name as keyof CountingConventions] !== value,
    );
    const otherLimits = { ...limits, ...conventions };
    if (!rule || changes.length === 0) continue;
    const probes = [input, ...generateProbes(rule, otherLimits), ...generateProbes(rule, limits)];
    if (yield* followsConvention(rule, limits, otherLimits, probes))
      return toSymmetricCause(CAUSE_PREFIX + changes.map(([name, value]) => `${name}: ${value}`).join(", "));
  }
  return cause;
}

export function explainConvention(cause: string): string | undefined {
  if (!cause.startsWith(CAUSE_PREFIX)) return undefined;
  return (
    "On this limit it consistently follows another counting convention, which the contract allows. " +
    `If that is intended, set settings.events to { ${cause.slice(CAUSE_PREFIX.length)} }.`
  );
}
