/** Formats the results of `check` and `replay`. */
import { styleText } from "node:util";
import { UsageError } from "../core/errors.ts";
import { formatJson } from "../core/json-text.ts";
import { DISCARDED_REASON, NO_OUTPUT_REASON } from "../core/verdict.ts";
import { incrementCount } from "../engine/stats.ts";
import type { Target } from "../engine/target.ts";
import type { SerializedResult } from "../engine/workers/tasks.ts";
import { formatObservedOutcome } from "../fixtures/finding.ts";
import type { ReplayStatus } from "../fixtures/replay.ts";
import { formatField } from "../report/terminal.ts";
import { formatInteger, toSingleLine } from "../report/text.ts";
import { EXIT_CODES } from "./exit-codes.ts";
import { printJson } from "./output.ts";

export interface CommandResult {
  readonly source: string;
  readonly subject: string;
  readonly replayStatus?: ReplayStatus;
  /** `target` and `serializedResult` are both undefined if the case was not run. */
  readonly target?: Target;
  readonly serializedResult?: SerializedResult;
}

function getStatusLabel({ replayStatus, serializedResult }: CommandResult): string {
  return replayStatus === "known" || replayStatus === "fixed" ? replayStatus : (serializedResult?.verdict ?? "not run");
}

function formatResult(result: CommandResult): string[] {
  const { source, subject, target, serializedResult } = result;
  const label = getStatusLabel(result);
  const color = label === "fail" ? "red" : label === "pass" || label === "fixed" ? "green" : "yellow";
  const heading = `${styleText(color, label.padEnd(9))} ${toSingleLine(`${source}  ${subject}`)}`;
  if (serializedResult?.verdict !== "fail")
    return [serializedResult?.reason ? `${heading}: ${toSingleLine(serializedResult.reason)}` : heading];
  return [
    `${heading}: ${toSingleLine(serializedResult.kind)}`,
    formatField("why", serializedResult.explanation),
    formatField("expected", formatJson(serializedResult.expected)),
    formatField("observed", formatObservedOutcome(target as Target, serializedResult.observed)),
  ];
}

/** Throws `UsageError` if no case was evaluated, or if over half of a subject's verdicts are undecided. */
function assertConclusive(results: readonly CommandResult[], emptyReason: string): void {
  const evaluated = results.filter(({ serializedResult }) => serializedResult);
  if (evaluated.length === 0) throw new UsageError(`No cases were evaluated: ${emptyReason}.`);
  for (const [subject, subjectResults] of Map.groupBy(evaluated, (result) => result.subject)) {
    const getReason = ({ serializedResult }: CommandResult): string | undefined =>
      serializedResult?.verdict === "fail" ? undefined : serializedResult?.reason;
    const tested = subjectResults.filter((result) => getReason(result) !== DISCARDED_REASON);
    const undecidedCount = tested.filter((result) => getStatusLabel(result) === "undecided").length;
    if (undecidedCount === tested.length)
      throw new UsageError(`No cases were evaluated on ${subject}: every verdict is undecided.`);
    if (2 * undecidedCount > tested.length)
      throw new UsageError(`Inconclusive: ${subject} has no verdict on ${undecidedCount} of ${tested.length} cases.`);
    if (tested.every((result) => getReason(result) === NO_OUTPUT_REASON))
      throw new UsageError(`Inconclusive: ${subject} returned no output to check (${NO_OUTPUT_REASON}).`);
  }
}

/** A command's summary of its results: lines for the terminal, and fields for `--json`. */
export interface ResultSummary {
  readonly lines: readonly string[];
  readonly fields: object;
  /** The reason that the results are inconclusive. If it is set, the exit code is nonzero. */
  readonly inconclusiveReason?: string;
}

/** Prints `results` and returns the exit code. */
export function reportResults(
  results: readonly CommandResult[],
  isJson: boolean | undefined,
  emptyReason: string,
  summary?: ResultSummary,
): number {
  if (isJson) {
    const jsonResults = results.map(({ source, subject, replayStatus: standing, serializedResult }) => ({
      source,
      subject,
      verdict: "not run",
      standing,
      ...serializedResult,
    }));
    printJson({ results: jsonResults, ...summary?.fields });
  } else if (results.length > 0) {
    const counts: Record<string, number> = {};
    for (const result of results) incrementCount(counts, getStatusLabel(result));
    const totals = Object.entries(counts).map(([label, count]) => `${formatInteger(count)} ${label}`);
    console.log([...results.flatMap(formatResult), "", styleText("bold", totals.join(", "))].join("\n"));
    for (const line of summary?.lines ?? []) console.log(styleText("bold", toSingleLine(line)));
  }
  if (results.some((result) => getStatusLabel(result) === "fail")) return EXIT_CODES.finding;
  assertConclusive(results, emptyReason);
  if (summary?.inconclusiveReason) throw new UsageError(`Inconclusive: ${summary.inconclusiveReason}.`);
  return EXIT_CODES.success;
}
