/** Mock `lines:` programs: `node lines.mjs BEHAVIOR TAG`. */
import { writeFileSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { FAULTS, isTrigger, sleepMs } from "./faults.mjs";

const [behavior, tag] = process.argv.slice(2);
process.stdout._handle.setBlocking(true);
const writeStdout = (text) => writeSync(1, text);

const AT_START = {
  "throws-at-startup": () => FAULTS.throws("startup"),
  silent: () => process.exit(0),
  banner: () => writeStdout("Welcome to Engine 1.0\n"),
  "slow-start": () => sleepMs(1300),
  windows: () => writeStdout("\ufeff"),
};

/** Each handler receives the correct response line and prints something else instead. */
const ON_TRIGGER = {
  "returns-error": (_line, id) =>
    writeStdout(`{"id":${id},"answer":null,"error":"ValueError: case ${id} is too large"}\n`),
  "logs-to-stdout": (line) => writeStdout(`debug: \u001b[31mhere\n${line}`),
  "logs-after-response": (line) => writeStdout(`${line}done\n`),
  "duplicate-response": (line) => writeStdout(line + line),
  "wrong-id": (_line, id) => writeStdout(`{"id":${id + 1e6},"answer":0}\n`),
  skips() {},
  nan: (_line, id) => writeStdout(`{"answer": [-Infinity, NaN], "id": ${id}}\n`),
  binary: () => writeStdout(Buffer.from([0xff, 0xfe, 0x0a])),
  "infinite-line"() {
    for (;;) writeStdout("x".repeat(65536));
  },
  "large-stderr"(line) {
    process.stderr._handle.setBlocking(true);
    for (let count = 0; count < 64; count++) writeSync(2, "x".repeat(65536));
    writeStdout(line);
  },
};

let requestCount = 0;
let bufferedLines = [];
const ON_EVERY = {
  slow(line) {
    sleepMs(25);
    writeStdout(line);
  },
  split(line) {
    for (const byte of Buffer.from(line)) writeStdout(Buffer.from([byte]));
  },
  windows: (line) => writeStdout(line.replace("\n", "\r\n\r\n")),
  reversed(line) {
    if (bufferedLines.unshift(line) === 1) setTimeout(() => writeStdout(bufferedLines.splice(0).join("")), 5);
  },
  unflushed(line) {
    if (bufferedLines.push(line) < 4) return;
    writeStdout(bufferedLines.join(""));
    bufferedLines = [];
  },
  buffered: (line) => process.once("exit", () => writeStdout(line)),
  "exits-after-ten": (line) => (++requestCount > 10 ? process.exit(3) : writeStdout(line)),
  "leaks-file"(line) {
    writeFileSync(join(tmpdir(), "leaked-file"), "");
    writeStdout(line);
  },
};

AT_START[behavior]?.();
createInterface({ input: process.stdin }).on("line", (request) => {
  const { id, case: input } = JSON.parse(request);
  // Echo the raw text instead of the parsed value, so that this program loses no precision.
  const line = `${request.replace('"case":', '"error":null,"answer":')}\n`;
  if (isTrigger(input)) FAULTS[behavior]?.(input, tag);
  const sendResponse = (isTrigger(input) && ON_TRIGGER[behavior]) || ON_EVERY[behavior] || writeStdout;
  sendResponse(line, id);
});
