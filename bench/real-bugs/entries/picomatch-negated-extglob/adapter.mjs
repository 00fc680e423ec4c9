import { captureAnswer } from "../../shared/answers.mjs";

const PATHS = [
  "a",
  "b",
  "ab",
  "a.js",
  "b.ts",
  "a.txt",
  "index.js",
  "index.ts",
  "index.d.ts",
  "index.test.js",
  "README.md",
  ".gitignore",
  "a/b",
  "a/b/c.js",
  "src/index.js",
  "src/index.ts",
  "src/index.test.js",
  "src/lib/util.js",
  "src/.cache/a.js",
  "test/a.test.ts",
];

export function createSubject(library) {
  return (pattern) =>
    captureAnswer(() => {
      const isMatch = library(pattern);
      return PATHS.filter((path) => isMatch(path));
    });
}
