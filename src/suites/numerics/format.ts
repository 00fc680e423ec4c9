/** Formats a request for display. */
import type { Problem } from "../../../generators/numerics/problem.ts";
import type { NumericsRequest } from "../../contracts/numerics.ts";
import { isObject, type Json } from "../../core/json.ts";

/** Larger matrices are truncated to their top-left block; the fixture contains the full matrix. */
const DISPLAY_SIZE_MAX = 8;

function formatNumber(value: number): string {
  if (Object.is(value, -0)) return "-0";
  const [decimal, scientific] = [String(value), value.toExponential().replace("e+", "e")];
  return decimal.length <= scientific.length + 2 ? decimal : scientific;
}

function formatEntries(vector: readonly number[]): string[] {
  return [...vector.slice(0, DISPLAY_SIZE_MAX).map(formatNumber), ...(vector.length > DISPLAY_SIZE_MAX ? ["..."] : [])];
}

function formatVector(vector: readonly number[]): string {
  return `[${formatEntries(vector).join(", ")}]`;
}

function formatMatrixLines({ matrix }: Problem): string[] {
  const cells = matrix.slice(0, DISPLAY_SIZE_MAX).map(formatEntries);
  const widths = cells[0].map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  const rows = cells.map((row) => `[ ${row.map((cell, column) => cell.padStart(widths[column])).join("  ")} ]`);
  if (matrix.length > cells.length) rows.push("...");
  return rows.map((row, index) => `${index === 0 ? "A = " : "    "}${row}`);
}

export function formatRequest(request: NumericsRequest): string {
  const problem = request.inputs;
  const { absolute, relative } = request.tolerance;
  const n = problem.matrix.length;
  return [
    `${request.operation}, ${n}x${n}`,
    ...formatMatrixLines(problem),
    ...(problem.rhs ? [`b = ${formatVector(problem.rhs)}`] : []),
    ...(problem.expected ? [`expected = ${formatVector(problem.expected)}`] : []),
    ...(absolute > 0 || relative > 0
      ? [`tolerance: ${formatNumber(absolute)} absolute, ${formatNumber(relative)} relative`]
      : []),
  ].join("\n");
}

export function summarizeOutput(output: Json): Json {
  return isObject(output) && Array.isArray(output.values) ? output.values : output;
}
