import { appendFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { findConfig } from "../../config/config.ts";
import { UsageError } from "../../core/errors.ts";
import { readText } from "../../files/documents.ts";
import { writeFileAtomically } from "../../files/write.ts";
import { toDisplayPath } from "../../fixtures/finding.ts";
import { EXIT_CODES } from "../exit-codes.ts";

/** Appends the default output directory to .gitignore, unless it is listed. */
function ignoreOutputDirectory(): void {
  const text = existsSync(".gitignore") ? readFileSync(".gitignore", "utf8") : "";
  if (/^\ufeff?\/?reports(?:\/\**)?\s*$/m.test(text)) return;
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  appendFileSync(".gitignore", `${text === "" || text.endsWith("\n") ? "" : newline}/reports/${newline}`);
  console.log("Added /reports/ to .gitignore.");
}

export default async function runInitCommand(): Promise<number> {
  const templateDirectory = dirname(createRequire(import.meta.url).resolve("#assets/init/quarrel.config.ts"));
  const fileNames = readdirSync(templateDirectory);
  const existingFile = findConfig() ?? fileNames.find((name) => existsSync(name));
  if (existingFile) throw new UsageError(`${toDisplayPath(existingFile)} already exists, so nothing was written.`);
  for (const name of fileNames) writeFileAtomically(name, readText(join(templateDirectory, name)));
  ignoreOutputDirectory();
  console.log(`Wrote ${fileNames.join(" and ")}. The example has a bug; find it with:\n\n  npx quarrel fuzz --time 5s`);
  return EXIT_CODES.success;
}
