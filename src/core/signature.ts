/** A location at which the source of a subject differs from the source of its reference. */
export interface SourceChange {
  /** A digest of both versions and of the surrounding reference code. It does not depend on paths or line numbers. */
  readonly id: string;
  /** `file:line` in the subject, for display only. */
  readonly location: string;
  readonly reference: string;
  readonly subject: string;
}

/** A class of differences between an output and the expected output. */
export interface Symptom {
  /** The path in the output. `*` replaces each array index, and each key that is data instead of a field name. */
  readonly path: string;
  /** How the output differs from the expected output, such as `less`, `longer`, `missing` or `true`. */
  readonly direction: string;
}

/** The attributes of a failure that identify its bug. They contain no values from the case. */
export interface Signature {
  /** The contract operation of the case, or "". */
  readonly operation: string;
  /** The failure kind, or "" if `cause` identifies a bug with several symptoms. */
  readonly kind: string;
  /**
   * The cause of the failure, such as an error's class, message template and stack, or a suite's diagnosis. May be "".
   */
  readonly cause: string;
  readonly differences?: readonly Symptom[];
  /** The source changes that must be reverted for the case to pass. Set only for a shrunk failure. */
  readonly changes?: readonly SourceChange[];
}

/** Returns `signature` as one line, for display and for fixture ids. The line is never parsed. */
export function formatSignature({ operation, kind, cause, differences = [] }: Signature): string {
  const symptoms = differences.map(({ path, direction }) => `${path || "the output"} ${direction}`);
  return [operation, kind, cause, symptoms.join(", ")].filter(Boolean).join(" | ");
}

export function formatSourceChange({ location, reference, subject }: SourceChange): string {
  if (subject === "") return `${location} removes \`${reference}\``;
  return reference === "" ? `${location} adds \`${subject}\`` : `${location} has \`${subject}\` for \`${reference}\``;
}

export function hasSameCause(first: Signature, second: Signature): boolean {
  return first.kind === second.kind && first.cause === second.cause && first.operation === second.operation;
}

export function includesSymptom(symptoms: readonly Symptom[], { path, direction }: Symptom): boolean {
  return symptoms.some((other) => other.direction === direction && other.path === path);
}

/** The signature of a memory leak in a subject. */
export const LEAK_SIGNATURE: Signature = { operation: "", kind: "crash", cause: "memory leak" };
