/** `settings.vectors`, and the limits that the Soroban host derives from its maximum entry TTL. */
import { UsageError } from "../../core/errors.ts";
import type { Json, JsonObject } from "../../core/json.ts";
import {
  createArrayShape,
  createDictionaryShape,
  createIntegerShape,
  createObjectShape,
  type Shape,
  validateAnyValue,
  validateBoolean,
  validateString,
} from "./shape.ts";
import { U32_MAX } from "./vector.ts";

/** A call of a compiled token, which every address authorizes. An omitted argument gets a default value. */
export type SetupCall = { readonly method: string; readonly args?: JsonObject };

export interface VectorSettings {
  /** The number of ledgers for which a storage entry can live, the current ledger included. */
  readonly maxEntryTtl: number;
  /** Whether call sequences are sent. If undefined, they are sent to token objects and compiled tokens only. */
  readonly sequences?: boolean;
  /** Calls that replace the discovered constructor or initializer of a compiled token. */
  readonly deployCalls?: readonly SetupCall[];
  /** Calls that are made for each account of a compiled token, with `$account` and `$amount` substituted. */
  readonly seedCalls: readonly SetupCall[];
}

/** The maximum entry TTL of the Soroban SDK's test environment. */
export const DEFAULT_MAX_ENTRY_TTL = 6_312_000;

const validateSetupCalls = createArrayShape(
  createObjectShape({ method: validateString }, { args: createDictionaryShape(validateString, validateAnyValue) }),
);
const validateSettings = createObjectShape(
  {},
  {
    maxEntryTtl: createIntegerShape(16, 2 ** 31),
    sequences: validateBoolean,
    deployCalls: validateSetupCalls,
    seedCalls: validateSetupCalls,
  },
);

function parseSettings<Settings>(topic: string, validate: Shape, defaults: Settings, setting: Json = {}): Settings {
  const error = validate(setting);
  if (error) throw new UsageError(`${["settings", topic, ...error.path].join(".")} ${error.reason}.`);
  return {
    ...defaults,
    ...Object.fromEntries(Object.entries(Object(setting)).filter(([, value]) => value !== undefined)),
  };
}

/** Throws a `UsageError` if `setting` is invalid. */
export function parseVectorSettings(setting?: Json): VectorSettings {
  return parseSettings("vectors", validateSettings, { maxEntryTtl: DEFAULT_MAX_ENTRY_TTL, seedCalls: [] }, setting);
}

/** Throws a `UsageError` if `setting` is invalid. */
export function parsePredicateSettings(setting?: Json): { readonly beyondSchema: boolean } {
  const validate = createObjectShape({}, { beyondSchema: validateBoolean });
  return parseSettings("predicates", validate, { beyondSchema: false }, setting);
}

/** Returns the last ledger until which an entry can live. */
export function getMaxExpiry(ledgerSequence: number, maxEntryTtl: number): number {
  return ledgerSequence + maxEntryTtl - 1;
}

/** Returns the last ledger sequence whose maximum expiry fits u32. The host fails on any later one. */
export function getMaxLedgerSequence(maxEntryTtl: number): number {
  return U32_MAX - maxEntryTtl + 1;
}
