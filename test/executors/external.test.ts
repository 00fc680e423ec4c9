import { expect, test } from "vitest";
import { createExternalEntry } from "../../src/executors/external.ts";

const createEntry = (spec: string) => createExternalEntry(spec, { cwd: "." });

test.each(["mathjs/lusolve", "./exec:odd.mjs", "httpd", "ftp://localhost/"])("%s is not external", (spec) => {
  expect(createEntry(spec)).toBeUndefined();
});

test("a URL's name has no credentials and no query", () => {
  expect(createEntry("https://ann:hunter2@localhost:8443/solve?key=abc#fast")?.name).toBe(
    "https://localhost:8443/solve#fast",
  );
});

test.each([
  ["exec: ", "exec: : specify a program after the colon."],
  ["lines:node 'open", "lines:node 'open: cannot split it into a program and its arguments"],
  ["exec:echo $'\\0'", "a command cannot contain a NUL character"],
  ["http://ann:100%@localhost/", "http://localhost/: write each % in the user name or the password as %25."],
  ["http://ann:hunter2@/", /^A subject starts with http:\/\/ or https:\/\/ but is not a valid URL\.$/],
])("rejects %s", (spec, message) => {
  expect(() => createEntry(spec)).toThrow(message);
});
