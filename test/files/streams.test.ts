import { Readable } from "node:stream";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { formatJson, stringifyJson, toJsonLine } from "../../src/core/json-text.ts";
import { readStream, streamDocuments } from "../../src/files/streams.ts";
import { fromSchema } from "../../src/index.ts";

const ENCODINGS = [
  (text: string) => Buffer.from(text),
  (text: string) => Buffer.from(`\ufeff${text}`),
  (text: string) => Buffer.from(`\ufeff${text}`, "utf16le"),
  (text: string) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
];

function createChunkedStream(bytes: Buffer, size = 7) {
  const starts = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) => index * size);
  return Readable.from(starts.map((start) => bytes.subarray(start, start + size)));
}

async function collectDocuments(stream: AsyncIterable<Buffer>) {
  const allDocuments = [];
  for await (const documents of streamDocuments(stream, "stdin")) allDocuments.push(...documents);
  return allDocuments;
}

test("parses JSON Lines and indented JSON identically for any encoding, line ending and chunk size", async () => {
  const roundTrip = fc.asyncProperty(
    fc.array(fromSchema({}), { maxLength: 3 }),
    fc.constantFrom("\n", "\r\n", "\r", "\n\n"),
    fc.constantFrom(...ENCODINGS),
    fc.integer({ min: 2, max: 200 }),
    async (values, lineEnding, encodeText, size) => {
      const text = values.length === 1 ? `\n${formatJson(values[0])}\n` : values.map(toJsonLine).join("\n");
      const bytes = encodeText(text.replaceAll("\n", lineEnding));
      for (const documents of [
        await collectDocuments(createChunkedStream(bytes, size)),
        await readStream(createChunkedStream(bytes, size), "stdin"),
      ]) {
        expect(documents.map(({ value }) => stringifyJson(value))).toEqual(values.map(stringifyJson));
      }
    },
  );
  await fc.assert(roundTrip, { seed: 1, numRuns: 200 });
});

test("parses YAML, and concatenated files with byte-order marks", async () => {
  const parseValues = async (text: string) =>
    (await collectDocuments(createChunkedStream(Buffer.from(text)))).map(({ value }) => value);
  expect(await parseValues("a: 1\nbcdef: 2\n---\na: 3\n")).toEqual([{ a: 1, bcdef: 2 }, { a: 3 }]);
  expect(await parseValues("\ufeff1\r\n\ufeff2\r\n")).toEqual([1, 2]);
});

test("an error includes the line number", async () => {
  await expect(collectDocuments(createChunkedStream(Buffer.from("\r\n\r\n1\r\n\r\n2\r\n{\r\n"), 3))).rejects.toThrow(
    "stdin:6: not valid",
  );
});

test("rejects infinite input at the size limit", async () => {
  async function* generateInfiniteInput() {
    const chunk = Buffer.alloc(2 ** 22, "1");
    for (;;) yield chunk;
  }
  await expect(collectDocuments(generateInfiniteInput())).rejects.toThrow("stdin:1: larger than the limit of 64 MiB");
  await expect(readStream(generateInfiniteInput(), "stdin")).rejects.toThrow("stdin: larger than the limit of 64 MiB");
});
