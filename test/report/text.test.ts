import { expect, test } from "vitest";
import { escapeUnsafeCharacters } from "../../src/report/text.ts";

test.each([
  ["a\u200bb\u00a0\ufeff\u00ad", "a\\u200bb\\u00a0\\ufeff\\u00ad"],
  ["\u{e0041}", "\\udb40\\udc41"],
  ["one\n  ::error::two", "one\n  \\u003a:error::two"],
  ["text ##[error] ##vso[task.complete]", "text \\u0023#[error] \\u0023#vso[task.complete]"],
  ["std::vector é 日本 😀\t## heading", "std::vector é 日本 😀\t## heading"],
])("escapes invisible characters and CI commands in %j", (text, expected) => {
  expect(escapeUnsafeCharacters(text)).toBe(expected);
});
