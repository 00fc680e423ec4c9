import { UsageError } from "../../core/errors.ts";
import { REVISION_PREFIX } from "../../diff/export-spec.ts";
import { type ExportSearchOptions, searchExports } from "../export-search.ts";

interface DiffOptions extends ExportSearchOptions {
  readonly base?: string;
  readonly against?: string;
  readonly save?: boolean;
}

export default function runDiffCommand(specs: readonly string[], options: DiffOptions): Promise<number> {
  const { base = "HEAD", against, save = false } = options;
  if (against !== undefined && specs.length === 0) throw new UsageError("--against requires a FILE#export to compare.");
  const selectionArguments =
    against === undefined ? (options.base === undefined ? [] : ["--base", base]) : ["--against", against];
  return searchExports({ specs, reference: against ?? REVISION_PREFIX + base }, options, {
    savesFixtures: save,
    writesReports: options.out !== undefined,
    selectionArguments,
  });
}
