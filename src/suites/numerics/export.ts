/** Exports a finding as files that any engine or host of the contract can run. */
import { getVectorMaxAbs } from "../../../generators/numerics/matrices.ts";
import type { Enclosure, NumericsExpected } from "../../../oracles/numerics/index.ts";
import { getErrorBound, numericsOracle } from "../../../oracles/numerics/index.ts";
import { MAGNITUDE_MAX, type NumericsRequest, respond, TOLERANCE_MAX } from "../../contracts/numerics.ts";
import type { Json } from "../../core/json.ts";
import { formatJson } from "../../core/json-text.ts";
import type { ExportedFile, ExportRequest } from "../../core/suite.ts";

function createJsonFile(name: string, content: object): ExportedFile {
  return { name, text: `${formatJson(content as Json)}\n` };
}

/** Rounds `value` up to two significant digits. Rounding subtracts at most 5%, so adding 10% first is sufficient. */
function roundUpValue(value: number): number {
  return Number((value * 1.1).toPrecision(2));
}

/**
 * Widens the tolerance to the rounding error bound; otherwise a correct engine would also conflict with the reference
 * vector.
 */
export function exportRequest({
  id,
  input,
  expected,
}: ExportRequest<NumericsRequest, NumericsExpected>): ExportedFile[] {
  const baseRequest = { ...input, request_id: id };
  const { values } = numericsOracle.serializeExpected(expected) as Partial<Enclosure>;
  if (!values || getVectorMaxAbs(values) > MAGNITUDE_MAX) return [createJsonFile(`${id}.request.json`, baseRequest)];
  const absolute = Math.min(TOLERANCE_MAX, Math.max(input.tolerance.absolute, roundUpValue(getErrorBound(expected))));
  const request = { ...baseRequest, tolerance: { ...input.tolerance, absolute } };
  const { matrix, rhs } = input.inputs;
  if (!rhs)
    return [
      createJsonFile(`${id}.request.json`, request),
      createJsonFile(`${id}.response.json`, respond(request, values)),
    ];
  const inputs = { matrix, rhs, expected: values };
  return [createJsonFile(`${id}.request.json`, { ...request, operation: "VALIDATE_REFERENCE_VECTOR", inputs })];
}
