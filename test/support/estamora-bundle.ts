/** The files of a SEP-41 profile bundle, with three vectors. */
import { SEP41_PROFILE } from "../../src/contracts/estamora/sep41.ts";
import { createVector } from "./estamora.ts";

export const placeholder = "Placeholder for any string field.";
export const createBalanceVector = (id, profile = "sep-41") => ({ ...createVector("balance", ["ann"]), id, profile });
export const BUNDLE = "profiles/sep-41/1.0";
const { methods, authorization_rules, events, behaviors, invariants, failures } = SEP41_PROFILE;
export const FILES = {
  [`${BUNDLE}/profile.yaml`]: {
    estamora_spec_version: "1.0",
    profile: {
      id: "sep-41",
      version: "1.0",
      title: placeholder,
      status: "draft",
      summary: placeholder,
      description: placeholder,
      license: "MIT",
      specification: {
        name: placeholder,
        title: placeholder,
        version: "1.0",
        status: "draft",
        url: "https://example.com",
        updated: "2030-01-01",
      },
      maintainers: ["example"],
      compatibility: { interface: "full", notes: [placeholder] },
      provenance: { source: "composite", derived_from: placeholder, interpretation_notes: [placeholder] },
    },
    includes: {
      ...Object.fromEntries(
        ["methods", "authorization", "events", "behavior", "invariants", "failures"].map((key) => [key, `${key}.yaml`]),
      ),
      vectors: ["balance"],
      shared_vectors: ["sep-41", "common"],
    },
  },
  [`${BUNDLE}/methods.yaml`]: { methods },
  [`${BUNDLE}/authorization.yaml`]: { authorization_rules },
  [`${BUNDLE}/events.yaml`]: { events },
  [`${BUNDLE}/behavior.yaml`]: { behaviors },
  [`${BUNDLE}/invariants.yaml`]: {
    invariants: invariants.map((item) => ({
      ...item,
      title: placeholder,
      summary: placeholder,
      rationale: placeholder,
    })),
  },
  [`${BUNDLE}/failures.yaml`]: {
    failures: failures.map((item) => ({
      ...item,
      expected: { outcome: "failure", ...item.expected },
      summary: placeholder,
      trigger: placeholder,
      rationale: placeholder,
    })),
  },
  [`${BUNDLE}/vectors/balance/own.yaml`]: createBalanceVector("owned"),
  [`${BUNDLE}/vectors/balance/notes.txt`]: "no vector",
  "vectors/sep-41/shared.yaml": createBalanceVector("shared"),
  "vectors/common/deep/any.yaml": createBalanceVector("wildcard", "*"),
};
