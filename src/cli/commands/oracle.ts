import { createReadStream } from "node:fs";
import { loadSuite } from "../../config/targets.ts";
import { UsageError } from "../../core/errors.ts";
import { toJsonLine } from "../../core/json-text.ts";
import type { AnySuite } from "../../core/suite.ts";
import { extractCases } from "../../engine/case-documents.ts";
import { type Document, JSON_LINES_FILE } from "../../files/documents.ts";
import { streamDocuments } from "../../files/streams.ts";
import { getStdin, readCases, STDIN_NAME } from "../cases.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { getFileStats } from "../file-stats.ts";
import { printLines } from "../output.ts";
import { resolveSetup, type SharedOptions } from "../setup.ts";

function* iterateCases(documents: Iterable<Document>, suite: AnySuite): Generator<Document> {
  for (const document of documents) yield* extractCases(document, suite);
}

function* formatExpectedOutputs(cases: Iterable<Document>, { oracle }: AnySuite): Generator<string> {
  for (const { value } of cases) yield toJsonLine(oracle.serializeExpected(oracle.computeExpected(value)));
}

function shouldStreamPath(path: string): boolean {
  const stats = getFileStats(path);
  return stats !== undefined && (stats.isFile() ? JSON_LINES_FILE.test(path) : !stats.isDirectory());
}

export default async function runOracleCommand(name: string, path = "-", options: SharedOptions): Promise<number> {
  const { selection, config } = await resolveSetup(options, [name]);
  const suite = await loadSuite(name, selection, config);
  if (suite.reference) throw new UsageError(`The oracle of ${name} is a reference implementation. Call it directly.`);
  if (path === "-" || shouldStreamPath(path)) {
    const stream =
      path === "-" ? streamDocuments(getStdin(), STDIN_NAME) : streamDocuments(createReadStream(path), path);
    for await (const documents of stream)
      await printLines(formatExpectedOutputs(iterateCases(documents, suite), suite));
  } else {
    await printLines(formatExpectedOutputs(await readCases([path], suite), suite));
  }
  return EXIT_CODES.success;
}
