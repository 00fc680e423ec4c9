/**
 * Implements `check vectors BUNDLE`: loads the vectors of an Estamora profile bundle, and computes its conformance
 * verdict.
 */
import { UsageError } from "../core/errors.ts";
import type { SerializedResult } from "../engine/workers/tasks.ts";
import type { VectorReport } from "../evaluators/vectors/messages.ts";
import { getConformance } from "../evaluators/vectors/run.ts";
import type { Document } from "../files/documents.ts";
import { readCorpus } from "../files/estamora.ts";
import type { CommandResult, ResultSummary } from "./results.ts";

export interface Bundle {
  readonly documents: Document[];
  /** Summarizes `results`, which must contain one result per subject and document, in document order. */
  summarizeResults(results: readonly CommandResult[]): ResultSummary;
}

/**
 * Returns the status of a vector. A crash, a timeout or an invalid transcript produces no report, and counts as an
 * error.
 */
function getVectorStatus({ verdict, details }: SerializedResult): VectorReport["status"] {
  if (verdict === "pass" || verdict === "excused") return "passed";
  return (details as VectorReport | undefined)?.status ?? "error";
}

function readValidCorpus(directory: string): ReturnType<typeof readCorpus> {
  try {
    return readCorpus(directory);
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`PROFILE_ERROR: ${error.message}`) : error;
  }
}

export function loadBundle(directory: string): Bundle {
  const corpus = readValidCorpus(directory);
  const { id, version } = corpus.profile;
  return {
    documents: corpus.documents,
    summarizeResults(results) {
      const summaries = [...Map.groupBy(results, ({ subject }) => subject)].map(([subject, subjectResults]) => {
        const serializedResults = subjectResults.map(({ serializedResult }) => serializedResult as SerializedResult);
        const conformance = getConformance(corpus, serializedResults.map(getVectorStatus));
        const hasExcused = serializedResults.some(({ verdict }) => verdict === "excused");
        const suffix = hasExcused ? " (Estamora's own runner fails the excused vectors)" : "";
        return { subject, conformance, line: `${conformance}  ${subject}  ${id}@${version}${suffix}` };
      });
      const undecided = summaries.find(
        ({ conformance }) => conformance === "INCONCLUSIVE" || conformance === "EXECUTION_ERROR",
      );
      return {
        lines: summaries.map(({ line }) => line),
        fields: {
          conformance: Object.fromEntries(summaries.map(({ subject, conformance }) => [subject, conformance])),
        },
        inconclusiveReason: undecided && `${undecided.subject} has no verdict on a required method of ${id}@${version}`,
      };
    },
  };
}
