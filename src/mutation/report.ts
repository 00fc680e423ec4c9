/** Writes the report in Stryker's format (mutation-testing-report-schema), and its viewer as a single HTML page. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { writeFileAtomically } from "../files/write.ts";
import { toDisplayPath, VERSION } from "../fixtures/finding.ts";
import { isKilledByFixture, type MutantResult } from "./mutation-run.ts";
import type { CompletedRun } from "./run.ts";
import { type Position, resolveStrykerFile } from "./stryker.ts";

/** Stryker's defaults. They only affect the viewer's colors. */
const THRESHOLDS = { high: 80, low: 60 };

function getMutantStatus(
  mutantResult: MutantResult | undefined,
  ignored: string | undefined,
): { status: string; statusReason?: string } {
  if (!mutantResult) return { status: "Ignored", statusReason: ignored };
  if (!mutantResult.kill) return { status: mutantResult.coveringCaseCount > 0 ? "Survived" : "NoCoverage" };
  const killedBy = isKilledByFixture(mutantResult) ? "a fixture" : "a generated case";
  return {
    status: mutantResult.kill.kind === "hang" ? "Timeout" : "Killed",
    statusReason: `On ${killedBy}: ${mutantResult.kill.explanation}`,
  };
}

function toOneBased({ line, column }: Position): Position {
  return { line: line + 1, column: column + 1 };
}

function createReport(completedRuns: readonly CompletedRun[]): object {
  const files = completedRuns.flatMap(({ mutationRun: { target, mutantResults } }) => {
    const entries = target.mutants.map(({ mutator, replacement, location, ignored }, id) => ({
      id: `${target.suite}-${id}`,
      mutatorName: mutator,
      replacement,
      location: { start: toOneBased(location.start), end: toOneBased(location.end) },
      ...getMutantStatus(mutantResults.get(id), ignored),
      static: mutantResults.get(id)?.isStatic,
      testsCompleted: mutantResults.get(id)?.coveringCaseCount,
    }));
    return [...target.sources].map(([file, source]) => [
      toDisplayPath(file),
      {
        language: /tsx?$/.test(file) ? "typescript" : "javascript",
        source,
        mutants: entries.filter((_, id) => target.mutants[id].file === file),
      },
    ]);
  });
  const framework = { name: "Quarrel", version: VERSION };
  return { schemaVersion: "1.0", thresholds: THRESHOLDS, framework, files: Object.fromEntries(files) };
}

function renderViewerPage(viewer: string, report: string): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Mutation report</title>
<script>${viewer}</script>
<mutation-test-report-app title-postfix="Quarrel"></mutation-test-report-app>
<script type="application/json" id="report">${report.replaceAll("<", "\\u003c")}</script>
<script>
const app = document.querySelector("mutation-test-report-app");
app.addEventListener("theme-changed", () => (document.body.style.background = app.themeBackgroundColor));
app.report = JSON.parse(document.getElementById("report").textContent);
</script>
</html>
`;
}

/**
 * Returns the paths written. The HTML viewer requires Stryker's core package; with only the instrumenter, only JSON is
 * written.
 */
export function writeMutationReports(completedRuns: readonly CompletedRun[], outputDirectory: string): string[] {
  const report = JSON.stringify(createReport(completedRuns));
  const viewer = resolveStrykerFile("mutation-testing-elements/mutation-test-elements.js");
  const contentsByExtension = {
    json: `${report}\n`,
    ...(viewer && { html: renderViewerPage(readFileSync(viewer, "utf8"), report) }),
  };
  return Object.entries(contentsByExtension).map(([extension, text]) => {
    const file = join(outputDirectory, "mutation", `mutation.${extension}`);
    writeFileAtomically(file, text);
    return toDisplayPath(file);
  });
}
