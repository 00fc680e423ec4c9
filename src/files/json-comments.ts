import { createRequire } from "node:module";
import type * as Jsonc from "jsonc-parser";

/** Returns `text` with its comments and trailing commas replaced by spaces, so that offsets and lines are unchanged. */
export function removeJsonComments(text: string): string {
  const { createScanner }: typeof Jsonc = createRequire(import.meta.url)("jsonc-parser");
  const scanner = createScanner(text);
  const tokens: string[] = [];
  let previousIndex = -1;
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const token = text.slice(scanner.getTokenOffset(), scanner.getPosition());
    const isComment = /^\/[/*]/.test(token) && scanner.getTokenError() === 0;
    if ((token === "}" || token === "]") && tokens[previousIndex] === ",") tokens[previousIndex] = " ";
    if (!isComment && token.trim() !== "") previousIndex = tokens.length;
    tokens.push(isComment ? token.replace(/[^\r\n]/g, " ") : token);
  }
  return tokens.join("");
}
