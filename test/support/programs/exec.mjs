/** Mock `exec:` programs: `node exec.mjs BEHAVIOR TAG --json-input IN --json-output OUT`. */
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { FAULTS, isTrigger, sleepMs } from "./faults.mjs";

const [behavior, tag, , input, , output] = process.argv.slice(2);
if (behavior === "throws-at-startup") FAULTS.throws("startup");
const text = readFileSync(input, "utf8");
const writeOutput = (content) => writeFileSync(output, content);

const ON_TRIGGER = {
  "invalid-json": () => writeOutput("[NaN]"),
  oversized: () => writeOutput(JSON.stringify("x".repeat(256 * 1024 - 1))),
  "named-pipe": () => execFileSync("mkfifo", [output]),
  "exceeds-memory"() {
    globalThis.retainedBuffer = Buffer.alloc(520 * 2 ** 20, 1);
    sleepMs(60_000);
  },
  "logs-to-stdout"() {
    console.log("x".repeat(2 ** 20));
    writeOutput(`\ufeff${text}\r\n`);
  },
  "prints-environment": () => writeOutput(JSON.stringify({ env: process.env, args: process.argv.slice(2) })),
};

const isTriggered = isTrigger(JSON.parse(text));
if (isTriggered) FAULTS[behavior]?.(text, tag);
if (isTriggered && ON_TRIGGER[behavior]) ON_TRIGGER[behavior]();
else writeOutput(text);
