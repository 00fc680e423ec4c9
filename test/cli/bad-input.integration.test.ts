import { execa } from "execa";
import { expect, test } from "vitest";
import { CLI, createProject, runQuarrel, runQuarrelJson } from "../support/cli.ts";

const createRequest = (matrix: unknown, rhs: unknown = [1, 2]) =>
  JSON.stringify({
    schema: "szl.numerics.request/v1",
    request_id: "a",
    operation: "MATRIX_SOLVE",
    inputs: { matrix, rhs },
    tolerance: { absolute: 0, relative: 1e-9 },
  });
const VALID_REQUEST = createRequest([
  [2, 0],
  [0, 4],
]);
const CHECK_COMMAND = "check numerics case.json --subject ml-matrix/lu";

test.each([
  ["malformed JSON", CHECK_COMMAND, '{\n"schema": }', /case\.json:2/],
  ["an empty file", CHECK_COMMAND, "\n", /case\.json/],
  ["a ragged matrix", CHECK_COMMAND, createRequest([[1, 2], [3]]), /case\.json.*\/inputs\/matrix\/1/],
  [
    "an oversized matrix",
    CHECK_COMMAND,
    createRequest(Array(65).fill(Array(65).fill(1)), Array(65).fill(1)),
    /case\.json.*64/,
  ],
  ["deep nesting", CHECK_COMMAND, "[".repeat(100_000) + "]".repeat(100_000), /case\.json.*500/],
  ["Latin-1", CHECK_COMMAND, Buffer.from('"caf\u00e9"', "latin1"), /case\.json.*UTF-8/],
  ["a missing file", "check numerics absent.json", "", /absent\.json/],
  ["an unknown suite", "fuzz numerix", "", /numerix.*numerics/],
  ["an unknown subject", "fuzz numerics --subject mathjz", "", /mathjz/],
  ["a missing module", "fuzz numerics --subject ./absent.mjs", "", /absent\.mjs/],
  ["an invalid duration", "fuzz numerics --time soon", "", /soon/],
  [
    "a file instead of a directory",
    "fuzz events --fixtures case.json",
    "",
    /^quarrel: .*--fixtures.*Expected a directory/,
  ],
  [
    "a file instead of a suite name",
    "check case.json case.json --schema case.json",
    "{}",
    /"case.json" is not a valid suite name/,
  ],
  ["no cases", "fuzz events --runs 0", "", /evaluated no cases/],
  ["a reason that starts with -V", "accept nothing --reason -Very", "", /nothing|regressions/],
  ["an unknown id", "accept nothing --reason because", "", /nothing|regressions/],
])("%s prints one error line and exits with 2", async (_, args, content, message) => {
  const { exitCode, stderr } = await runQuarrel(createProject({ "case.json": content }), args);
  expect([exitCode, stderr.split("\n").filter((line) => !line.startsWith("Report:"))]).toEqual([
    2,
    [expect.stringMatching(message)],
  ]);
});

test("parses a case identically with a BOM, CRLF and blank lines, as JSON Lines, as YAML and in an array", async () => {
  const directory = createProject({
    "cases/a.json": `\ufeff\r\n${JSON.stringify(JSON.parse(VALID_REQUEST), null, 2).replaceAll("\n", "\r\n")}\r\n\r\n`,
    "cases/b.jsonl": `\ufeff${VALID_REQUEST}\r\n\r\n${VALID_REQUEST}`,
    "cases/c.yaml": `# pasted\n---\n${VALID_REQUEST}\n---\n${VALID_REQUEST}\n`,
    "cases/e.json": Buffer.from(`\ufeff${VALID_REQUEST}\r\n`, "utf16le"),
    "cases/d.json": `[${VALID_REQUEST}, ${VALID_REQUEST}]`,
  });
  const { exitCode, results } = await runQuarrelJson(directory, "check numerics cases --subject ml-matrix/lu");
  expect([exitCode, results.map(({ verdict }) => verdict)]).toEqual([0, Array(8).fill("pass")]);
});

test("exits with 2 if the worker count exceeds the open file limit", async () => {
  const fuzzCommand = [process.execPath, CLI, "fuzz", "events", "--workers", "64", "--runs", "1000000"];
  const { exitCode, stderr } = await execa("sh", ["-c", 'ulimit -n 48; exec "$@"', "sh", ...fuzzCommand], {
    cwd: createProject(),
    reject: false,
  });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("Reduce --workers")]);
});
