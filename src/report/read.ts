/** Reads a run record and validates it against the published schema. */
import { type Breach, breaches } from "../../oracles/json-schema/validate.ts";
import { UsageError } from "../core/errors.ts";
import { isObject, type Json, listNodes, toPointer } from "../core/json.ts";
import { stringifyJson } from "../core/json-text.ts";
import { RUN_FORMAT, type RunRecord } from "../engine/record.ts";
import { parseJsonDocument, readText } from "../files/documents.ts";
import { loadSchema } from "../files/schema-file.ts";
import { resolveAssetPath } from "./assets.ts";

/** The maximum size of a record, which is slightly below Node's maximum string length. */
const MAX_RECORD_BYTES = 500 * 2 ** 20;

export function parseRecord(text: string, file: string): RunRecord {
  const { value } = parseJsonDocument(text, file);
  if (!isObject(value) || typeof value.format !== "string" || !value.format.startsWith("quarrel.run/")) {
    throw new UsageError(`${file}: not a run record: it lacks "format": "${RUN_FORMAT}"`);
  }
  if (value.format !== RUN_FORMAT) {
    throw new UsageError(`${file}: this Quarrel reads ${RUN_FORMAT}, not ${value.format}. Upgrade it.`);
  }
  const [validationError] = breaches(loadSchema(resolveAssetPath("report.schema.json")), value);
  if (validationError) throw toUsageError(validationError, file);
  const record = value as unknown as RunRecord;
  // The schema's "integer" is unbounded, and mixing bigints with numbers throws. Only cases and outputs may contain a
  // bigint.
  const findings = record.findings.map(({ seconds = 0 }) => ({ seconds }));
  const bigintNode = listNodes({ ...value, findings }).find((node) => typeof node.value === "bigint");
  if (bigintNode) throw new UsageError(`${file} at ${toPointer(bigintNode.path)}: the number is too large`);
  return record;
}

function toUsageError({ path, keyword, missing, node }: Breach, file: string): UsageError {
  const rule = stringifyJson((node.source as Record<string, Json>)[keyword]);
  const cause = missing === undefined ? `a record requires ${keyword} ${rule} here` : `"${missing}" is missing`;
  return new UsageError(`${file}${path.length > 0 ? ` at ${toPointer(path)}` : ""}: ${cause}`);
}

export function readRecordText(file: string): string {
  return readText(file, MAX_RECORD_BYTES);
}

export function readRecord(file: string): RunRecord {
  return parseRecord(readRecordText(file), file);
}
