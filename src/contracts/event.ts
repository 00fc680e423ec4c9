/** The constraints of the ZeroExternal operation event, version 1. */
import type { JsonObject } from "../core/json.ts";
import { createClosedObjectSchema, type TitledSchema } from "./closed-object.ts";

/** All limits are inclusive. */
/** The contract does not specify how depth and nodes are counted. An omitted convention uses its default. */
export interface CountingConventions {
  /** The depth of the root, 0 or 1. */
  readonly rootDepth?: number;
  /** If false, the depth limit applies only to arrays and objects. */
  readonly scalarsHaveDepth?: boolean;
  readonly keysAreNodes?: boolean;
  /** If false, only scalars are nodes. */
  readonly containersAreNodes?: boolean;
}

export const DEFAULT_CONVENTIONS: Required<CountingConventions> = {
  rootDepth: 0,
  scalarsHaveDepth: true,
  keysAreNodes: false,
  containersAreNodes: true,
};

export interface EventLimits extends CountingConventions {
  /** The maximum depth. Each member is one level deeper than its container. */
  readonly depth: number;
  readonly nodes: number;
  /** The total UTF-8 byte length of all strings and keys. */
  readonly bytes: number;
}

export const EVENT_LIMITS: EventLimits = { depth: 12, nodes: 512, bytes: 16_384 };

export const PARAMETERS_PATH = ["data", "intent", "parameters"] as const;
/** Maximum size of one array or object in the parameters. */
export const MEMBERS_MAX = 64;
export const NAME_LENGTH_MAX = 64;
export const STRING_LENGTH_MAX = 2048;
export const SOURCE_LENGTH_MAX = 256;
export const RESERVED_NAMES = ["__proto__", "prototype", "constructor"];

const ALPHANUMERIC = "[a-zA-Z0-9]";
const HEX = "[a-f0-9]";
const PATH_CHARACTER = "[-a-zA-Z0-9._~:/]";
const HOST_LABEL = `${ALPHANUMERIC}(?:[-a-zA-Z0-9]*${ALPHANUMERIC})?`;
const URN = `urn:${ALPHANUMERIC}[-a-zA-Z0-9]{0,31}:${ALPHANUMERIC}${PATH_CHARACTER}*`;
const HTTPS_URL = `https://${HOST_LABEL}(?:\\.${HOST_LABEL})*(?:/${PATH_CHARACTER}*)?`;
const DATE = "[0-9]{4}-(?:0[1-9]|1[012])-(?:0[1-9]|[12][0-9]|3[01])";
const TIME_OF_DAY = "(?:[01][0-9]|2[0-3])(?::[0-5][0-9]){2}(?:\\.[0-9]{1,3})?";

function createStringSchema(title: string, maxLength: number, pattern?: string): TitledSchema {
  return { title, type: "string", minLength: 1, maxLength, ...(pattern && { pattern: `^(?:${pattern})$` }) };
}

function createEnumSchema(title: string, members: string): TitledSchema {
  return { title, enum: members.split(" ") };
}

function createSetSchema(title: string, maxItems: number, items: JsonObject): TitledSchema {
  return { title, type: "array", minItems: 1, maxItems, uniqueItems: true, items };
}

const UUID = createStringSchema("uuid", 36, `${HEX}{8}-${HEX}{4}-[1-8]${HEX}{3}-[ab89]${HEX}{3}-${HEX}{12}`);
const IDENTIFIER = createStringSchema("identifier", 128, `${ALPHANUMERIC}[-a-zA-Z0-9._:/]*`);
const COUNT = { title: "count", type: "integer", minimum: 0, maximum: 1e9 };

export const PARAMETER_NAME = {
  ...createStringSchema("parameter name", NAME_LENGTH_MAX),
  not: { enum: RESERVED_NAMES },
};
export const PARAMETER_NUMBER = { minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER };

const PARAMETER = { $ref: "#/$defs/parameter" };
const MEMBERS = { maxProperties: MEMBERS_MAX, propertyNames: PARAMETER_NAME, additionalProperties: PARAMETER };

const DATA = createClosedObjectSchema("data", {
  profile: { title: "profile", const: "zeroexternal.operation.v1" },
  operation_id: UUID,
  scenario_id: createEnumSchema(
    "scenario_id",
    "science agents people robotics payments supply-chain healthcare manufacturing agriculture real-estate " +
      "creative enterprise custom",
  ),
  actor: createClosedObjectSchema("actor", {
    id: IDENTIFIER,
    kind: createEnumSchema("kind", "agent person robot service organization"),
    owner_id: IDENTIFIER,
  }),
  intent: createClosedObjectSchema("intent", {
    action: IDENTIFIER,
    target: IDENTIFIER,
    expected_revision: COUNT,
    parameters: { title: "parameter", type: "object", ...MEMBERS },
  }),
  capability_ref: IDENTIFIER,
  budget: createClosedObjectSchema("budget", { unit: IDENTIFIER, maximum: COUNT }),
  idempotency_key: IDENTIFIER,
  evidence_required: createSetSchema(
    "evidence_required",
    6,
    createEnumSchema(
      "evidence",
      "artifact_digest test_report review_record execution_trace measurement source_reference",
    ),
  ),
  acceptance: createClosedObjectSchema("acceptance", {
    reviewer_id: IDENTIFIER,
    criteria: createSetSchema("criteria", 8, createStringSchema("criterion", 256)),
  }),
  settlement: createClosedObjectSchema("settlement", {
    mode: createEnumSchema("mode", "none separate_acceptance"),
    automatic: { title: "automatic", const: false },
  }),
});

/** Draft 2020-12. Every `source` that matches its pattern is a URI, so only `time` needs a format. */
export const EVENT_SCHEMA: TitledSchema = {
  ...createClosedObjectSchema("event", {
    specversion: { title: "specversion", const: "1.0" },
    id: UUID,
    source: createStringSchema("source", SOURCE_LENGTH_MAX, `${URN}|${HTTPS_URL}`),
    type: { title: "event type", const: "ai.zeroexternal.operation.requested.v1" },
    subject: IDENTIFIER,
    time: { ...createStringSchema("time", 24, `${DATE}T${TIME_OF_DAY}Z`), format: "date-time" },
    datacontenttype: { title: "datacontenttype", const: "application/json" },
    data: DATA,
  }),
  $defs: {
    parameter: {
      title: "parameter",
      type: ["null", "boolean", "number", "string", "array", "object"],
      ...PARAMETER_NUMBER,
      maxLength: STRING_LENGTH_MAX,
      maxItems: MEMBERS_MAX,
      items: PARAMETER,
      ...MEMBERS,
    },
  },
};
