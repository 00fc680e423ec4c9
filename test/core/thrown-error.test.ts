import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { getMessageTemplate } from "../../src/core/message-template.ts";
import { parseReportedError } from "../../src/core/reported-error.ts";
import { DEFAULT_EXECUTION_OPTIONS, SubjectExecutor } from "../../src/executors/subject-executor.ts";
import { importUserFile } from "../../src/loader/module.ts";

/** Returns the error of the default export of `source` for each of `requests`. */
async function getErrors(source, requests, fileName = "subject.ts") {
  const directory = mkdtempSync(join(tmpdir(), "thrown-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  writeFileSync(join(directory, fileName), source);
  const { default: run } = await importUserFile(join(directory, fileName));
  const calls = requests.map((request) => ({ input: request, request, region: "" }));
  const executions = await new SubjectExecutor("subject", { run }).executeBatch(calls, DEFAULT_EXECUTION_OPTIONS);
  return executions.map(({ error }) => error);
}

const getCauses = async (...args) => (await getErrors(...args)).map(({ cause }) => cause);

const ASSERTIONS = `function check(condition: boolean, message: string) {
  if (!condition) throw new RangeError(message);
}
export default function total(count: number) {
  check(count > 0, "too few: " + count);
  check(count < 9, "too many: " + count);
}`;

test("the cause has the class, the template and the frames, and is independent of lines and paths", async () => {
  const causes = await getCauses(ASSERTIONS, [0, -5, 9]);
  expect(causes[0]).toBe(
    'RangeError: too few in check { if (!condition) throw new RangeError(message); } < total { check(count > 0, "too few: " + count); }',
  );
  expect(causes[1]).toBe(causes[0]);
  expect(causes[2]).not.toBe(causes[0]);
  expect(await getCauses(`type A = {\n  a: 1;\n};\n\n${ASSERTIONS}`, [0, -5, 9], "moved.ts")).toEqual(causes);
});

test("topFrameCause is independent of the callers", async () => {
  const source = `const getLength = (value) => value.length;
  export default function count({ first, second }) {
    const firstLength = getLength(first);
    return firstLength + getLength(second);
  }`;
  const [first, second] = await getErrors(source, [{}, { first: "" }]);
  expect(first.cause).not.toBe(second.cause);
  expect(first.topFrameCause).toMatch(/^TypeError: Cannot read properties of in getLength \{[^<]+\}$/);
  expect(second.topFrameCause).toBe(first.topFrameCause);
});

test("the stack has only the subject's frames, at their original positions", async () => {
  const [{ stack }] = await getErrors(`interface A {\n}\n${ASSERTIONS}`, [0]);
  expect(stack).toMatch(/^at check \(\S+\/subject\.ts:4:25\)\nat total \(\S+\/subject\.ts:7:3\)$/);
});

test("the cause is independent of the depth of a recursion", async () => {
  const source = `function visit(node) {
    if (Array.isArray(node)) return node.map((child) => visit(child));
    return node.length;
  }
  export default function count(tree) { return visit(tree); }`;
  const deepTree = JSON.parse(`${"[".repeat(12)}null${"]".repeat(12)}`);
  expect(new Set(await getCauses(source, [null, [null], deepTree])).size).toBe(1);
});

test("the cause contains no value that was computed from the case", async () => {
  const source = `export default async (text) => {
    await null;
    throw new Error(
      "unknown code " + [...text].reverse().join(""),
    );
  };`;
  const causes = new Set(await getCauses(source, ["", "a", "hello world", '"\n    at x (/y.js:1:1)', "ти"]));
  expect([...causes]).toEqual([expect.stringMatching(/^Error: unknown code in /)]);
});

test.each([
  ["return input.a.b", true],
  ["return missing", true],
  ["return input()", true],
  ["const [first] = input", true],
  ["return 1n + input", true],
  ["return [].reduce((a) => a)", true],
  ["return new Date(NaN).toISOString()", true],
  ["return Buffer.from(input)", true],
  ["return run(input) + 1", true],
  ['throw new TypeError("input is not a function")', false],
  ['throw new RangeError("too large")', false],
  ['const Class = TypeError; throw new Class("expected a string")', false],
  ['return JSON.parse("{")', false],
  ['return new URL("")', false],
  ['throw "text"', false],
  ["throw null", false],
  ["throw new Proxy({}, { get() { throw 1; } })", false],
])("isProgrammingError of `%s` is %s", async (body, isProgrammingError) => {
  const [error] = await getErrors(`export default function run(input) { ${body}; }`, [1], "subject.mjs");
  expect([error.isProgrammingError, typeof error.cause]).toEqual([isProgrammingError, "string"]);
});

test.each([
  ["order 12 of 'Ann' is not valid: [1, 2]", {}, "order of is not valid"],
  ["unknown status PENDING.", { status: "pending" }, "unknown status"],
  ["items.qty must be positive (got -1.5e3)", { qty: -1500 }, "items.qty must be positive got"],
  ["cannot read /tmp/case-a1/request.json\nsecond line", {}, "cannot read"],
])("the template of %j has no values", (message, request, template) => {
  expect(getMessageTemplate(message, request)).toBe(template);
});

test.each([
  ['Traceback:\n  File "a.py"\nnumpy.linalg.LinAlgError: Singular matrix\n', "LinAlgError", "Singular matrix"],
  ['Exception in thread "main" java.lang.ArithmeticException: by zero\n\tat A.main', "ArithmeticException", "by zero"],
  ["panic: index out of range [3]\n\ngoroutine 1 [running]:\nmain.main()", undefined, "index out of range"],
  ["thread 'main' panicked at a.rs:2:5:\nempty list\nnote: run with a backtrace", undefined, "empty list"],
  ["starting\nbad input\n", undefined, "bad input"],
])("the error of the output %j is found", (text, className, template) => {
  const error = parseReportedError(text);
  expect([error.className, getMessageTemplate(error.reportedText)]).toEqual([className, template]);
});
