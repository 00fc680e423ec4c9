/** An event validator written without a schema library, with planted bugs. */
import type { Json } from "../../src/core/json.ts";
import { ACTOR_KINDS, EVIDENCE, IDENTIFIER, SCENARIOS, SOURCE, UUID } from "./events-constants.ts";
import type { PlantedBugs } from "./planted-bugs.ts";

type Validator = (value: unknown) => boolean;
type JsonRecord = Record<string, unknown>;

const TIME = /^(\d{4})-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,3})?Z$/;
const RESERVED = ["__proto__", "prototype", "constructor"];

function isRecord(value: unknown): value is JsonRecord {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function createEnumValidator(...choices: unknown[]): Validator {
  return (value) => choices.includes(value);
}

function createPatternValidator(pattern: RegExp): Validator {
  return (value) => typeof value === "string" && value.length <= 256 && pattern.test(value);
}

function isCount(value: unknown): boolean {
  return typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= 1e9;
}

function createValidator(bug?: keyof typeof witnesses): Validator {
  const isBoundedString = (value: unknown, min: number, max: number): boolean =>
    typeof value === "string" &&
    value.length >= min &&
    (value.length <= max || (bug !== "length-in-utf-16-units" && [...value].length <= max));

  const createObjectValidator = (fields: Record<string, Validator>): Validator => {
    const entries = Object.entries(fields);
    const isDeclaredKey = (key: string): boolean =>
      bug === "inherited-names-are-known" ? key in fields : Object.hasOwn(fields, key);
    return (value) =>
      isRecord(value) &&
      Object.keys(value).every(isDeclaredKey) &&
      entries.every(([key, isValidItem]) => isValidItem(value[key]));
  };

  const createSetValidator =
    (max: number, isValidItem: Validator): Validator =>
    (value) =>
      Array.isArray(value) &&
      value.length >= 1 &&
      value.length <= max &&
      value.every(isValidItem) &&
      value.every((item, i) =>
        bug === "only-neighbours-compared" ? item !== value[i - 1] : value.indexOf(item) === i,
      );

  const isValidTime: Validator = (value) => {
    const match = typeof value === "string" && TIME.exec(value);
    if (!match) return false;
    const [year, month, day] = match.slice(1, 4).map(Number);
    if (bug === "two-digit-years-move") {
      const date = new Date(Date.UTC(year, month - 1, day));
      return date.getUTCFullYear() === year && date.getUTCDate() === day;
    }
    const isLeap = year % 4 === 0 && (bug === "every-fourth-year-leaps" || year % 100 !== 0 || year % 400 === 0);
    return day <= [31, isLeap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1];
  };

  const isValidRecord = (value: unknown, rejectsReserved = true): boolean =>
    isRecord(value) &&
    Object.keys(value).length <= 64 &&
    Object.keys(value).every(
      (key) =>
        isBoundedString(key, 1, 64) && !(rejectsReserved && RESERVED.includes(key)) && isValidParameter(value[key]),
    );

  const isValidParameter: Validator = (value) => {
    if (value === null || typeof value === "boolean") return true;
    if (typeof value === "number") return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
    if (typeof value === "string") return isBoundedString(value, 0, 2048);
    if (Array.isArray(value)) return value.length <= 64 && value.every(isValidParameter);
    return isValidRecord(value, bug !== "reserved-names-at-top-only");
  };

  const isEventWithinLimits: Validator = (event) => {
    let nodeCount = 0;
    let byteCount = 0;
    const visitNode = (value: unknown, depth: number): boolean => {
      if (value !== null || bug !== "null-is-no-node") nodeCount++;
      if (depth > 12 && (bug !== "depth-of-containers-only" || (value && typeof value === "object"))) return false;
      if (typeof value === "string") {
        byteCount += Buffer.byteLength(value);
        return value.isWellFormed();
      }
      if (Array.isArray(value)) return value.every((item) => visitNode(item, depth + 1));
      if (!isRecord(value)) return true;
      return Object.keys(value).every((key) => {
        byteCount += bug === "key-bytes-by-length" ? key.length : Buffer.byteLength(key);
        return (bug === "surrogates-in-keys-pass" || key.isWellFormed()) && visitNode(value[key], depth + 1);
      });
    };
    return visitNode(event, 0) && nodeCount <= 512 && byteCount <= 16_384;
  };

  const isIdentifier = createPatternValidator(
    bug === "range-from-A-to-z" ? /^[A-Za-z0-9][A-z0-9._:/-]{0,127}$/ : IDENTIFIER,
  );
  const hasValidShape = createObjectValidator({
    specversion: createEnumValidator("1.0"),
    id: createPatternValidator(UUID),
    source: createPatternValidator(SOURCE),
    type: createEnumValidator("ai.zeroexternal.operation.requested.v1"),
    subject: isIdentifier,
    time: isValidTime,
    datacontenttype: createEnumValidator("application/json"),
    data: createObjectValidator({
      profile: createEnumValidator("zeroexternal.operation.v1"),
      operation_id: createPatternValidator(UUID),
      scenario_id: createEnumValidator(...SCENARIOS),
      actor: createObjectValidator({
        id: isIdentifier,
        kind: createEnumValidator(...ACTOR_KINDS),
        owner_id: isIdentifier,
      }),
      intent: createObjectValidator({
        action: isIdentifier,
        target: isIdentifier,
        expected_revision: isCount,
        parameters: isValidRecord,
      }),
      capability_ref: isIdentifier,
      budget: createObjectValidator({ unit: isIdentifier, maximum: isCount }),
      idempotency_key: isIdentifier,
      evidence_required: createSetValidator(6, createEnumValidator(...EVIDENCE)),
      acceptance: createObjectValidator({
        reviewer_id: isIdentifier,
        criteria: createSetValidator(8, (value) => isBoundedString(value, 1, 256)),
      }),
      settlement: createObjectValidator({
        mode: createEnumValidator("none", "separate_acceptance"),
        automatic: createEnumValidator(false),
      }),
    }),
  });
  return (event) => isEventWithinLimits(event) && hasValidShape(event);
}

function createEvent(parameters: Json, changes: Record<string, Json> = {}, criteria = ["a"]): Json {
  const id = "00000000-0000-4000-8000-000000000000";
  return {
    specversion: "1.0",
    id,
    source: "urn:a:a",
    type: "ai.zeroexternal.operation.requested.v1",
    subject: "a",
    time: "2024-01-01T00:00:00Z",
    datacontenttype: "application/json",
    data: {
      profile: "zeroexternal.operation.v1",
      operation_id: id,
      scenario_id: "custom",
      actor: { id: "a", kind: "agent", owner_id: "a" },
      intent: { action: "a", target: "a", expected_revision: 0, parameters },
      capability_ref: "a",
      budget: { unit: "a", maximum: 0 },
      idempotency_key: "a",
      evidence_required: ["measurement"],
      acceptance: { reviewer_id: "a", criteria },
      settlement: { mode: "none", automatic: false },
    },
    ...changes,
  };
}

const witnesses = {
  "length-in-utf-16-units": createEvent({ ["😀".repeat(33)]: 0 }),
  "inherited-names-are-known": createEvent({}, { valueOf: 0 }),
  "only-neighbours-compared": createEvent({}, {}, ["a", "b", "a"]),
  "two-digit-years-move": createEvent({}, { time: "0099-01-01T00:00:00Z" }),
  "every-fourth-year-leaps": createEvent({}, { time: "2100-02-29T00:00:00Z" }),
  "reserved-names-at-top-only": createEvent({ a: { prototype: 0 } }),
  "null-is-no-node": createEvent({ a: Array(8).fill(Array(64).fill(null)) }),
  "depth-of-containers-only": createEvent({ a: [[[[[[[[[0]]]]]]]]] }),
  "key-bytes-by-length": createEvent({ a: Array(64).fill({ ["€".repeat(64)]: "a".repeat(64) }) }),
  "surrogates-in-keys-pass": createEvent({ "\ud800": 0 }),
  "range-from-A-to-z": createEvent({}, { subject: "a^" }),
};

export const eventsBugs: PlantedBugs<Json, keyof typeof witnesses> = { witnesses, createSubject: createValidator };
