/** Tests patterns without catastrophic backtracking. Uses the native engine unless it might backtrack excessively. */
import { type AST, parseRegExpLiteral, visitRegExpAST } from "@eslint-community/regexpp";
import { testRegexWithTimeout } from "../../src/core/regex-timeout.ts";
import { Matcher } from "./matcher.ts";

/** Matches a quantified group or three variable-length quantifiers. Most patterns do not match, and skip parsing. */
const BACKTRACKING_RISK = /\)[*+{]|(?:(?:[*+]|,\d*\})[^*+]*){3}/;
/**
 * The native engine accepts some property names and very large counts that the parser rejects. Such errors must surface
 * at compile time.
 */
const PARSER_MAY_REJECT = /\\[pP]\{|\d{10}/;
/** With k quantifiers that can match the same n characters, the native engine may try n^k paths. */
const BACKTRACKING_PATHS_MAX = 1e7;

/** Returns a regular expression equivalent to `regex`, which may have only the `u` flag. */
export function createSafeRegex(regex: RegExp): RegExp {
  if (!BACKTRACKING_RISK.test(regex.source) && !PARSER_MAY_REJECT.test(regex.source)) return regex;
  const { pattern } = parseRegExpLiteral(regex);
  const matcher = new Matcher(pattern, regex.unicode);
  let degree = 0;
  visitRegExpAST(pattern, {
    onQuantifierEnter(quantifier) {
      const { max, element, parent } = quantifier;
      if (max <= 1) return;
      if ("alternatives" in element && !isUnambiguousGroup(element.alternatives, matcher)) degree = Infinity;
      const enclosing = parent.parent.parent;
      if (enclosing?.type === "Quantifier" && enclosing.max > 1) return;
      if (!hasUnambiguousEnd(quantifier, parent.elements[parent.elements.indexOf(quantifier) + 1], matcher)) degree++;
    },
  });
  if (degree < 3) return regex;
  const test = (input: string): boolean =>
    input.length ** degree <= BACKTRACKING_PATHS_MAX
      ? regex.test(input)
      : (matcher.testString(input) ?? testRegexWithTimeout(regex, input));
  return Object.assign(new RegExp(regex), { test });
}

/**
 * Returns true for groups such as `(ab)*` and `(-[a-z]+)*`: all elements are characters, and each variable-length run
 * is followed by a character that it cannot match.
 */
function isUnambiguousGroup(
  [{ elements }, ...otherAlternatives]: readonly AST.Alternative[],
  matcher: Matcher,
): boolean {
  return (
    otherAlternatives.length === 0 &&
    elements.every((element, index) =>
      element.type === "Quantifier"
        ? isCharacter(element.element) && hasUnambiguousEnd(element, elements[(index + 1) % elements.length], matcher)
        : isCharacter(element),
    )
  );
}

function hasUnambiguousEnd(
  { min, max, element }: AST.Quantifier,
  next: AST.Element | undefined,
  matcher: Matcher,
): boolean {
  if (min === max) return true;
  return (
    next?.type === "Character" &&
    isCharacter(element) &&
    !matcher.matchesCharacter(element, String.fromCodePoint(next.value))
  );
}

function isCharacter({ type }: AST.Element): boolean {
  return type.startsWith("Character");
}
