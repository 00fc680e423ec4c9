/** The fields of an Estamora profile that affect a verdict. Field names match the bundle files. */
import type { Predicate } from "./expressions.ts";
import type { CallOutcome, FailureCategory } from "./vector.ts";

/** The only supported version of the format. */
export const SPEC_VERSION = "1.0";

export type Requirement = "required" | "optional" | "forbidden";

/** `{ kind: "prim", name: "i128" }`, or a container such as `{ kind: "option", some: ... }`. */
export type TypeRef = { readonly kind: string; readonly name?: string };

export type Method = {
  readonly id: string;
  /** The function name that the contract exports. */
  readonly name: string;
  readonly requirement: Requirement;
  readonly args: readonly { readonly name: string; readonly type: TypeRef }[];
  readonly returns: { readonly type: TypeRef };
  readonly mutability: "readonly" | "mutating";
  /** Ids of the possible failures. A read method with none must always return a value. */
  readonly failures: readonly string[];
  readonly authorization?: readonly string[];
  readonly events?: readonly string[];
  readonly behaviors?: readonly string[];
};

export type AuthorizationOutcome = { readonly kind: "succeed" | "fail"; readonly failure?: string };

export type AuthorizationRule = {
  readonly id: string;
  readonly methods: readonly string[];
  readonly actor:
    | { readonly kind: "none" | "invoker"; readonly argument?: undefined }
    | { readonly kind: "argument"; readonly argument: string };
  readonly coverage: { readonly mode: "exact" | "at_least" | "at_most"; readonly arguments: readonly string[] };
  readonly unauthorized: AuthorizationOutcome;
  readonly wrong_actor: AuthorizationOutcome;
};

export type Cardinality = { readonly min: number; readonly max: number };

export type EventDefinition = {
  readonly id: string;
  /** The first topic. */
  readonly name: string;
  readonly requirement: Requirement;
  readonly topics: readonly { readonly index: number }[];
  readonly data: { readonly fields: readonly { readonly name: string; readonly optional?: boolean }[] };
  readonly cardinality: Cardinality;
  readonly ordering: readonly { readonly before: string; readonly strict?: boolean }[];
  readonly correlations?: readonly string[];
};

export type Behavior = {
  readonly id: string;
  readonly method: string;
  readonly kind: CallOutcome;
  readonly preconditions: readonly Predicate[];
  readonly postconditions: readonly Predicate[];
  readonly expect_failures: readonly string[];
  readonly expect_events: readonly string[];
  readonly forbid_events: readonly string[];
  readonly invariants: readonly string[];
};

export type Invariant = {
  readonly id: string;
  readonly severity: "error" | "warning";
  readonly scope: { readonly methods: readonly string[]; readonly outcomes: readonly CallOutcome[] };
} & (
  | { readonly kind: "conservation"; readonly resource: string }
  | { readonly kind: "monotonic"; readonly resource: string; readonly direction: "non_increasing" | "non_decreasing" }
  | { readonly kind: "bounds"; readonly resource: string; readonly predicate: Predicate }
  | { readonly kind: "predicate"; readonly predicate: Predicate }
  | { readonly kind: "state_unchanged" | "authorization_blocks_mutation" }
);

export type FailureEffects = {
  readonly signal: "trap" | "panic" | "host_error" | "either";
  readonly state_effect: "reverted" | "unchanged" | "unspecified";
  readonly events_emitted: "none" | "unspecified";
};

export type FailureDefinition = {
  readonly id: string;
  readonly category: FailureCategory;
  readonly methods: readonly string[];
  readonly expected: FailureEffects;
  readonly error_codes: {
    readonly policy: "semantic_only" | "tolerated" | "exact_required";
    readonly allowed: readonly string[];
  };
};

export type Profile = {
  readonly id: string;
  readonly version: string;
  readonly methods: readonly Method[];
  readonly authorization_rules: readonly AuthorizationRule[];
  readonly events: readonly EventDefinition[];
  readonly behaviors: readonly Behavior[];
  readonly invariants: readonly Invariant[];
  readonly failures: readonly FailureDefinition[];
};

export function isSep41({ id }: Profile): boolean {
  return id === "sep-41";
}

/** Returns the method that a `read` expression names: by its exported name, or else by its id. */
export function findReadMethod({ methods }: Profile, nameOrId: string): Method | undefined {
  return methods.find(({ name }) => name === nameOrId) ?? methods.find(({ id }) => id === nameOrId);
}

/** Returns the name that a SEP-41 token exports for `methodId`, such as `transfer_from` for `transfer-from`. */
export function getExportedName(methodId: string): string {
  return methodId.replace("-", "_");
}

/** Formats `type` in the notation of a token interface: `i128`, `option<u64>`, `map<symbol,i128>`. */
export function formatType(type: TypeRef): string {
  if (type.name !== undefined) return type.name;
  const typeArguments = Object.values<unknown>(type).flat();
  return `${type.kind}<${typeArguments.filter(isTypeRef).map(formatType).join(",")}>`;
}

function isTypeRef(value: unknown): value is TypeRef {
  return typeof (value as TypeRef | null)?.kind === "string";
}

/**
 * Returns the entry with `id`, which must exist. Profile and vector validation guarantee this for every referenced id.
 */
export function getEntryById<Entry extends { readonly id: string }>(entries: readonly Entry[], id: string): Entry {
  return entries.find((entry) => entry.id === id) as Entry;
}
