/**
 * The data that a worker needs to test one export. It is serializable, because a sandboxed worker cannot run git or
 * tsc.
 */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import type { Operation } from "../../../generators/sources/operations.ts";
import { computeDigest } from "../../core/digest.ts";

/** The prefix of an undecided verdict's reason when the permission model denied the call. */
export const DENIED_REASON_PREFIX = "needs ";

/** One version of an export. */
export interface ExportLocation {
  readonly file: string;
  /** The export name, followed by a member name for a static method. */
  readonly path: readonly string[];
  /** The export path to use if the module does not have `path`. */
  readonly fallbackPath?: readonly string[];
  /**
   * Set if the cases instantiate classes. It exports `file` as `target`, and the classes by name as `classes`, so that
   * all of them load in one module scope.
   */
  readonly entryFile?: string;
}

/** The member visibility of one class that the export depends on. */
export interface ClassMembers {
  /** The members that are private in either version, or that only one version has. */
  readonly hiddenMembers: readonly string[];
  /** False if only one version has a class of this name. */
  readonly isShared: boolean;
}

export interface ExportPlan {
  /** `FILE#export`, relative to the working directory. It is also the name of the suite. */
  readonly name: string;
  /** The identifier of the function in the calls that findings display. */
  readonly calleeName: string;
  readonly operation: Operation;
  readonly subject: ExportLocation;
  /** `spec` is the `--oracle` value that loads this reference. */
  readonly reference?: ExportLocation & { readonly spec: string };
  readonly classMembers: Readonly<Record<string, ClassMembers>>;
  /** True if the code reads the clock or sets a timer. */
  readonly usesClock: boolean;
  /** True if results may depend on the time zone. */
  readonly usesLocalTime: boolean;
  /** A note that lists the methods, parameters and properties that no case uses. */
  readonly remark?: string;
}

/** Returns the `--subject` spec of the export `name`. */
export function getSubjectName(name: string): string {
  return name.startsWith("../") ? name : `./${name}`;
}

/** Each plan is a separate file, because a triage worker needs only one plan. */
function getPlanFile(directory: string, name: string): string {
  return join(directory, `plan-${computeDigest(name, 32)}`);
}

export function writePlan(directory: string, plan: ExportPlan): void {
  writeFileSync(getPlanFile(directory, plan.name), serialize(plan));
}

export function readPlan(directory: string, name: string): ExportPlan {
  return deserialize(readFileSync(getPlanFile(directory, name)));
}
