/** Formats a token finding for the terminal, and exports it as a vector. */
import { createVectorId, toVectorFile } from "../../../generators/estamora/vectors/yaml.ts";
import type { TaggedValue } from "../../contracts/estamora/expressions.ts";
import { type Transcript, validateTranscript } from "../../contracts/estamora/token.ts";
import { MAX_LENGTHS, type Vector } from "../../contracts/estamora/vector.ts";
import { isArray, isObject, type Json, type JsonObject } from "../../core/json.ts";
import type { ExportedFile, ExportRequest } from "../../core/suite.ts";

export function formatVector({ title, description }: Vector): string {
  return [title, ...description.trim().split(/(?<=\.)\s+/)].map((line) => line.replace(/\p{Cc}/gu, " ")).join("\n");
}

function fromTaggedValue(value: TaggedValue): Json {
  if (value === null) return null;
  if ("sequence" in value) return value.sequence.map(fromTaggedValue);
  if (!("record" in value)) return Object.values(value)[0];
  return Object.fromEntries(Object.entries(value.record).map(([name, field]) => [name, fromTaggedValue(field)]));
}

/** Summarizes the result of the call. Relevant read results appear in the explanation instead. */
export function summarizeTranscript(output: Json): Json {
  if (isObject(output) && isArray(output.steps)) return output.steps.map(summarizeTranscript);
  if (validateTranscript(output)) return output;
  const { call, asked, events } = output as Transcript;
  const callResult: JsonObject =
    call.kind === "refused"
      ? { outcome: "failure", failure: call.reason ?? call.message ?? null }
      : { outcome: "success", ...(call.value !== null && { returns: fromTaggedValue(call.value) }) };
  return {
    ...callResult,
    asked,
    events: events.map(({ topics, data }) => ({ topics: topics.map(fromTaggedValue), data: fromTaggedValue(data) })),
  };
}

/** `circumstance` completes the sentence "A token was found to fail". */
export function exportVector(
  { id, input, explanation }: ExportRequest<Vector, unknown>,
  circumstance = "this vector:",
): ExportedFile {
  const rationale = `${input.rationale} A token was found to fail ${circumstance} ${explanation}`.toWellFormed();
  return toVectorFile({
    ...input,
    id: createVectorId(input.id, id),
    rationale: rationale.length <= MAX_LENGTHS.rationale ? rationale : input.rationale,
  });
}
