import { dirname, join } from "node:path";
import { toDisplayPath } from "../../fixtures/finding.ts";
import { readRecord } from "../../report/read.ts";
import { RECORD_FILE } from "../../report/write.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { getFileStats } from "../file-stats.ts";
import { publishRecord } from "../publish.ts";
import { resolveSetup, type SharedOptions } from "../setup.ts";

export default async function runReportCommand(
  pathArgument: string | undefined,
  options: SharedOptions,
): Promise<number> {
  const path = pathArgument ?? toDisplayPath((await resolveSetup({ config: options.config })).out);
  const isDirectory = pathArgument === undefined || getFileStats(path)?.isDirectory();
  const file = isDirectory ? join(path, RECORD_FILE) : path;
  publishRecord(readRecord(file), options.out ?? dirname(file), options.json);
  return EXIT_CODES.success;
}
