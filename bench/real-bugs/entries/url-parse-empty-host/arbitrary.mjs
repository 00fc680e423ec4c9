import * as fc from "fast-check";
import { concatenateParts, joinItems, makeOptional } from "../../shared/arbitraries.mjs";

const word = fc.constantFrom("", "a", "user", "%41");
export default concatenateParts(
  fc.constantFrom("", "http:", "https:", "file:", "mailto:"),
  fc.constantFrom("//", "//", "/", "", "\\\\"),
  makeOptional(concatenateParts(word, makeOptional(concatenateParts(":", word)), "@")),
  fc.constantFrom("example.com", "127.0.0.1", "[::1]", ""),
  makeOptional(concatenateParts(":", fc.nat(9000))),
  makeOptional(concatenateParts("/", joinItems(word, "/", 3))),
  makeOptional(concatenateParts("?", word)),
  makeOptional(concatenateParts("#", word)),
);
