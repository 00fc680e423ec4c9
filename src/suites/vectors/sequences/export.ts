/** Formats a sequence for the terminal, and exports its last call as a vector. */
import { executeSequence, type TokenSequence } from "../../../../generators/estamora/sequences/sequence.ts";
import { describeResult, describeState, formatCall } from "../../../../generators/estamora/vectors/description.ts";
import type { Execution } from "../../../../generators/estamora/vectors/scenario.ts";
import type { ExportedFile, ExportRequest } from "../../../core/suite.ts";
import { exportVector } from "../export.ts";
import { buildVector } from "../shrink/codec.ts";
import { listSteps } from "./shrink.ts";

export function formatSequence(sequence: TokenSequence): string {
  const executions = executeSequence(sequence) as Execution[];
  return [
    describeState(sequence.constructorArguments[0]),
    ...executions.map(({ scenario }, index) => `${index + 1}. At ledger ${scenario.ledger}, ${formatCall(scenario)}.`),
    describeResult(executions[executions.length - 1]),
  ].join("\n");
}

/** Returns undefined if the last call is invalid for several reasons, because a vector can name only one. */
export function exportSequence(finding: ExportRequest<TokenSequence, unknown>): ExportedFile | undefined {
  const steps = listSteps(finding.input);
  const vector = buildVector(steps[steps.length - 1]);
  if (!vector) return undefined;
  const history = [
    describeState(finding.input.constructorArguments[0]),
    ...steps.slice(0, -1).map((step) => `At ledger ${step.ledger}, ${formatCall(step)}.`),
  ].join(" ");
  const circumstance = `this call when its state came from the following history, and may pass it with a seeded state. ${history}`;
  return exportVector({ ...finding, input: vector }, circumstance);
}
