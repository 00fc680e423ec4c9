/** Reads the cases passed to a command. */
import { createReadStream, globSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../core/errors.ts";
import type { AnySuite } from "../core/suite.ts";
import { extractCases } from "../engine/case-documents.ts";
import { DOCUMENT_FILE, type Document, readDocuments } from "../files/documents.ts";
import { readStream } from "../files/streams.ts";
import { getFileStats } from "./file-stats.ts";

export const STDIN_NAME = "stdin";

/** Returns stdin. If it is a TTY, prints a hint first, because a command that waits for input appears to hang. */
export function getStdin(): AsyncIterable<Buffer> {
  if (process.stdin.isTTY) console.error("Reading cases from stdin. Press Ctrl-D to end the input.");
  return process.stdin;
}

async function readDocumentsAtPath(path: string): Promise<Document[]> {
  if (path === "-") return readStream(getStdin(), STDIN_NAME);
  const stats = getFileStats(path);
  if (!stats || stats.isFile()) return readDocuments(path);
  if (!stats.isDirectory()) return readStream(createReadStream(path), path);
  const names = globSync("**/*", { cwd: path }).filter((name) => DOCUMENT_FILE.test(name));
  return names
    .sort()
    .map((name) => join(path, name))
    .flatMap((file) => (getFileStats(file)?.isFile() === false ? [] : readDocuments(file)));
}

export async function readCases(paths: readonly string[], suite: AnySuite): Promise<Document[]> {
  const cases: Document[][] = [];
  for (const path of paths) {
    const documents = await readDocumentsAtPath(path);
    if (documents.length === 0) throw new UsageError(`${path === "-" ? STDIN_NAME : path}: contains no cases`);
    cases.push(documents.flatMap((document) => extractCases(document, suite)));
  }
  return cases.flat();
}
