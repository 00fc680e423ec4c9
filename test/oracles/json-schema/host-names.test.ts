import { domainToASCII } from "node:url";
import { expect, test } from "vitest";
import { isHostname } from "../../../oracles/json-schema/host-names.ts";

test.each([
  ["a hyphen inside", "bü-cher", true],
  ["two hyphens after the fourth character", "büch--er", true],
  ["a katakana middle dot, with kana elsewhere", "ab\u30FBc\u30A1", true],
  ["only extended Arabic digits", "\u0628\u06F0\u06F1", true],
  ["a symbol first", "\u2603ü", false],
  ["a symbol last", "ü\u2603", false],
])("applies RFC 5892 to a label with %s", (_, label, isAllowed) => {
  const encoded = domainToASCII(label);
  expect([encoded.slice(0, 4), isHostname(encoded)]).toEqual(["xn--", isAllowed]);
});
