/** Client for the adapters in assets/adapters. They read packed doubles and respond with the `lines:` protocol. */
import { type Matrix, type NumericsRequest, OPERATIONS, SIZE_MAX, type Vector } from "../../../contracts/numerics.ts";
import { UsageError } from "../../../core/errors.ts";
import type { ExternalSubject } from "../../../core/subject.ts";
import { createLinesSubject, encodeJsonRequest } from "../../../executors/lines.ts";
import { createFixedTimeoutPolicy } from "../../../executors/timeout-policy.ts";
import type { Command } from "../../../process/managed-process.ts";

export type WireFormat = "exact" | "json";

const HEADER_LENGTH = 3;
const VERSIONS_REQUEST = Symbol("the request for versions");
const STARTUP_TIMEOUT_MS = 30_000;

/** Shared by all requests because allocating the buffer costs more than filling it. */
const numbers = new Float64Array(HEADER_LENGTH + (SIZE_MAX + 1) * SIZE_MAX);
const bytes = Buffer.from(numbers.buffer);

/** Returns the base64 encoding of the doubles `[id, operation, n, ...rows]`. */
function encodeBase64(id: number, operation: number, rows: Matrix, rhs: Vector = []): string {
  numbers[0] = id;
  numbers[1] = operation;
  numbers[2] = rows.length;
  let length = HEADER_LENGTH;
  for (const row of [...rows, rhs]) for (let column = 0; column < row.length; column++) numbers[length++] = row[column];
  return bytes.toString("base64", 0, length * numbers.BYTES_PER_ELEMENT);
}

/** Encodes `operation` as its index in `OPERATIONS`. */
export function packRequest(id: number, { operation, inputs }: NumericsRequest): string {
  return encodeBase64(id, OPERATIONS.indexOf(operation), inputs.matrix, inputs.rhs);
}

export async function startEngine(command: Command, wireFormat: WireFormat): Promise<ExternalSubject<NumericsRequest>> {
  const encodeRequest = (id: number, request: unknown): string => {
    if (request === VERSIONS_REQUEST) return encodeBase64(id, 0, []);
    return wireFormat === "json" ? encodeJsonRequest(id, request) : packRequest(id, request as NumericsRequest);
  };
  const subject = createLinesSubject(command, encodeRequest);
  try {
    const [outcome] = await subject.executeBatch([VERSIONS_REQUEST], createFixedTimeoutPolicy(STARTUP_TIMEOUT_MS));
    if (outcome?.status !== "returned")
      throw new UsageError(`${command.name}: while starting, it ${outcome?.error.message}`);
    return Object.assign(subject, { versions: outcome.output as Record<string, string> });
  } catch (error) {
    await subject[Symbol.asyncDispose]();
    throw error;
  }
}
