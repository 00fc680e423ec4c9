import { PARAMETERS_PATH } from "../../src/contracts/event.ts";
import { getValueAt, type Json, type JsonObject, replaceValueAt } from "../../src/core/json.ts";

/** A valid event on no boundary, so that a failure can be attributed to the value inserted into it. */
export const BASELINE_EVENT: JsonObject = {
  specversion: "1.0",
  id: "3f2b8c1e-5a7d-4e6f-9b3c-2d4e6f7a8b9c",
  source: "https://example.org/operations",
  type: "ai.zeroexternal.operation.requested.v1",
  subject: "order17",
  time: "2024-05-15T12:34:56Z",
  datacontenttype: "application/json",
  data: {
    profile: "zeroexternal.operation.v1",
    operation_id: "7c6d5e4f-3a2b-4c1d-8e9f-1a2b3c4d5e6f",
    scenario_id: "science",
    actor: { id: "actor1", kind: "agent", owner_id: "owner1" },
    intent: { action: "measure", target: "sample4", expected_revision: 3, parameters: { mode: "quick" } },
    capability_ref: "capability2",
    budget: { unit: "credit", maximum: 50 },
    idempotency_key: "attempt1",
    evidence_required: ["artifact_digest", "test_report"],
    acceptance: { reviewer_id: "reviewer1", criteria: ["complete", "on time"] },
    settlement: { mode: "none", automatic: false },
  },
};

export const CRITERIA_PATH = ["data", "acceptance", "criteria"] as const;

export function getParameters(event: Json): JsonObject {
  return getValueAt(event, PARAMETERS_PATH) as JsonObject;
}

export function replaceParameters(event: Json, parameters: Json): Json {
  return replaceValueAt(event, PARAMETERS_PATH, parameters);
}

export function addParameters(event: Json, additions: JsonObject): Json {
  return replaceParameters(event, { ...getParameters(event), ...additions });
}
