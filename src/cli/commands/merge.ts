import { compareWithLastRun, readLastRecord } from "../../report/last-run.ts";
import { readBundles } from "../../report/shards/bundle.ts";
import { mergeBundles } from "../../report/shards/merge.ts";
import { formatFinding } from "../../report/terminal.ts";
import { assertReportsReplaceable } from "../../report/write.ts";
import { getExitCode, publishRecord } from "../publish.ts";
import { resolveSetup, type SharedOptions } from "../setup.ts";

export default async function runMergeCommand(paths: readonly string[], options: SharedOptions): Promise<number> {
  const setup = await resolveSetup(options);
  assertReportsReplaceable(setup.out);
  const record = compareWithLastRun(mergeBundles(paths.flatMap(readBundles), setup), readLastRecord(setup.out));
  if (!options.json) for (const finding of record.findings) console.log(formatFinding(finding, record.lastRun));
  publishRecord(record, setup.out, options.json);
  return getExitCode(record);
}
