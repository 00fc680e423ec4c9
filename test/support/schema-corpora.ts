import { readdirSync } from "node:fs";
import { resolveSharedPath } from "./shared.ts";

/** Sources of the four contracts, each as `FILE` or `FILE#/pointer`. */
export const CONTRACT_SOURCES = {
  request: `${resolveSharedPath("contracts/numerics-contract.json")}#/request_schema`,
  event: resolveSharedPath("contracts/operation-event.schema.json"),
  vector: resolveSharedPath("corpora/estamora/schema/vector.schema.json"),
  assertion: resolveSharedPath("corpora/estamora/schema/assertion.schema.json"),
};

export function listSchemaStoreFiles(): string[] {
  const names = readdirSync(resolveSharedPath("corpora/schemastore")).filter((name) => name.endsWith(".json"));
  return names.map((name) => resolveSharedPath(`corpora/schemastore/${name}`));
}
