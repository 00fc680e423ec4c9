/** Reads documents from stdin or a pipe, whose size is not known in advance. */
import { parseJson } from "../core/json-text.ts";
import {
  createDecoder,
  type Document,
  LINE_END,
  parseDocuments,
  parseJsonDocument,
  startsWithJsonLine,
} from "./documents.ts";
import { createSizeLimitError, MAX_FILE_BYTES } from "./limits.ts";

async function* decodeStream(stream: AsyncIterable<Buffer>, name: string): AsyncGenerator<string> {
  let decodeChunk: ReturnType<typeof createDecoder> | undefined;
  for await (const chunk of stream) {
    decodeChunk ??= createDecoder(chunk, name);
    yield decodeChunk(chunk, true);
  }
  if (decodeChunk) yield decodeChunk(new Uint8Array(), false);
}

async function readRemainingDocuments(
  prefix: string,
  chunks: AsyncIterable<string>,
  name: string,
): Promise<Document[]> {
  let content = prefix;
  for await (const text of chunks) {
    content += text;
    if (content.length > MAX_FILE_BYTES) throw createSizeLimitError(name);
  }
  return parseDocuments(content, name);
}

/** Reads all documents of `stream`, as `readDocuments` does for a file. */
export function readStream(stream: AsyncIterable<Buffer>, name: string): Promise<Document[]> {
  return readRemainingDocuments("", decodeStream(stream, name), name);
}

/**
 * Streams JSON Lines of any length: yields the documents of each chunk of complete lines, and parses each line lazily.
 * If the first line is not a complete JSON value, as in indented JSON or YAML, the input is read as one file.
 */
export async function* streamDocuments(
  stream: AsyncIterable<Buffer>,
  name: string,
): AsyncGenerator<Iterable<Document>> {
  let lineNumber = 0;
  function* parseLines(lines: string): Generator<Document> {
    for (const line of lines.split(LINE_END)) {
      lineNumber++;
      const text = line.trim();
      if (text !== "") yield parseJsonDocument(text, name, lineNumber, parseJson);
    }
  }

  const chunks = decodeStream(stream, name);
  let isJsonLines = false;
  let partialLine = "";
  for await (const text of chunks) {
    const end = text.lastIndexOf("\n");
    if (partialLine.length + (end === -1 ? text.length : 0) > MAX_FILE_BYTES)
      throw createSizeLimitError(`${name}:${lineNumber + 1}`);
    const lines = end === -1 ? "" : partialLine + text.slice(0, end);
    if (!isJsonLines && lines.trim() !== "") {
      isJsonLines = startsWithJsonLine(lines);
      if (!isJsonLines) return yield await readRemainingDocuments(partialLine + text, chunks, name);
    }
    if (isJsonLines && end !== -1) {
      yield parseLines(lines.endsWith("\r") ? lines.slice(0, -1) : lines);
      partialLine = text.slice(end + 1);
    } else {
      partialLine += text;
    }
  }
  yield isJsonLines || startsWithJsonLine(partialLine) ? parseLines(partialLine) : parseDocuments(partialLine, name);
}
