import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../core/errors.ts";
import { formatJson } from "../core/json-text.ts";
import type { RunRecord } from "../engine/record.ts";
import { writeFileAtomically } from "../files/write.ts";
import { renderJunitXml } from "./junit.ts";
import { renderLcov } from "./lcov.ts";
import { renderMarkdown } from "./markdown.ts";
import { renderPage } from "./page/page.ts";
import { parseRecord, readRecordText } from "./read.ts";

export const RECORD_FILE = "report.json";
export const PAGE_FILE = "report.html";
const SUMMARY_FILE = "summary.md";
const JUNIT_FILE = "junit.xml";
const LCOV_FILE = "report.lcov";

/** Each pattern matches every version of the report that Quarrel has written. */
const REPORT_PATTERNS = {
  [RECORD_FILE]: /"format":\s*"quarrel\.run\//,
  [PAGE_FILE]: /<title>Quarrel: /,
  [SUMMARY_FILE]: /^## Quarrel: /,
  [JUNIT_FILE]: /<testsuites name="quarrel"/,
  [LCOV_FILE]: /^TN:quarrel$/m,
};

/** Throws `UsageError` if writing the reports would replace a non-empty file that Quarrel did not write. */
export function assertReportsReplaceable(directory: string): void {
  for (const [name, pattern] of Object.entries(REPORT_PATTERNS)) {
    const file = join(directory, name);
    const text = existsSync(file) ? readFileSync(file, "latin1") : "";
    if (text !== "" && !pattern.test(text))
      throw new UsageError(`${file} was not written by Quarrel. Move it, or choose another directory with --out.`);
  }
}

function writeDerivedReports(record: RunRecord, text: string, directory: string): void {
  writeFileAtomically(join(directory, PAGE_FILE), renderPage(record));
  writeFileAtomically(join(directory, SUMMARY_FILE), renderMarkdown(record));
  writeFileAtomically(join(directory, JUNIT_FILE), renderJunitXml(record));
  if (record.coverage) writeFileAtomically(join(directory, LCOV_FILE), renderLcov(record.coverage));
  else rmSync(join(directory, LCOV_FILE), { force: true });
  // A concurrent run may have replaced the record. Re-rendering from its record keeps all files consistent without
  // a lock.
  const file = join(directory, RECORD_FILE);
  const latestText = readRecordText(file);
  if (latestText !== text) writeDerivedReports(parseRecord(latestText, file), latestText, directory);
}

export function writeReports(record: RunRecord, directory: string): void {
  assertReportsReplaceable(directory);
  const text = `${formatJson(record)}\n`;
  writeFileAtomically(join(directory, RECORD_FILE), text);
  writeDerivedReports(record, text, directory);
}
