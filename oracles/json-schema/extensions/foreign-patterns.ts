/**
 * Translates patterns in the syntax of Python, Java, Ruby, Go and PCRE to ECMA-262. They are first rewritten to Ruby's
 * syntax (Oniguruma), which has a translator.
 */
import { createRequire } from "node:module";
import type * as Oniguruma from "oniguruma-to-es";
import { isRegex } from "../formats.ts";

/** An escape or a class that ECMA-262 without the `u` flag silently reads as literal characters. */
const FOREIGN_CONSTRUCT = /\\(?:[AEGHKPQRXZaehpz]|[xuN]\{)|\[:\^?[a-z]+:\]|&&\[|\{,\d+\}/;
/** ASCII in Java, and Unicode in ECMA-262. */
const AMBIGUOUS_PROPERTY = /\\[pP]\{(?:Alpha|Lower|Upper)\}/;
/** Matches a regex literal with its slash delimiters, which matches no string when it is used as a pattern. */
const DELIMITED_PATTERN = /^\/(\^.*)\/([gimsuxy]*)$/s;
const TOKEN =
  /\\Q.*?(?:\\E|$)|\\[pP](?:\{[^}]*\}|[A-Z])|\\u\{\w+\}|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\.|\[:\^?[a-z]+:\]|\[\^?\]?|\(\?P<|\(\?P=\w+\)|\(\?[a-zA-Z]*(?:-[a-zA-Z]+)?[:)]|\{\d+(?:,\d*)?\}\+|./gs;
const ASCII_CLASSES: Readonly<Record<string, string>> = {
  alnum: "0-9A-Za-z",
  alpha: "A-Za-z",
  blank: "\\t\\x20",
  cntrl: "\\x00-\\x1F\\x7F",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: "\\x20-~",
  punct: "!-/:-@\\[-`\\{-~",
  space: "\\t-\\r\\x20",
  upper: "A-Z",
  word: "0-9A-Za-z_",
  xdigit: "0-9A-Fa-f",
};

function containsUnescapedConstruct(construct: RegExp, source: string): boolean {
  return construct.test(source.replaceAll("\\\\", "__"));
}

function isValidLegacyPattern(source: string): boolean {
  try {
    new RegExp(source);
    return true;
  } catch {
    return false;
  }
}

export function isForeignPattern(source: string): boolean {
  if (DELIMITED_PATTERN.test(source)) return true;
  if (isRegex(source)) return containsUnescapedConstruct(AMBIGUOUS_PROPERTY, source);
  return containsUnescapedConstruct(FOREIGN_CONSTRUCT, source) || !isValidLegacyPattern(source);
}

function rewriteNamedClass(token: string, isInClass: boolean, isWide: boolean): string {
  const name = token.replace(/^\\[pP]|[[\]{}:^]/g, "").replace(/^(?:Is|\w+=)/, "");
  const isNegated = token.startsWith("\\P") !== token.includes("^");
  const members = /^\\[pP]\{Is/.test(token) ? undefined : ASCII_CLASSES[name.toLowerCase()];
  const property = `\\${isNegated ? "P" : "p"}{${name}}`;
  if (members === undefined || (isWide && isNegated)) return token.startsWith("[") ? token : property;
  if (isNegated) return `[^${members}]`;
  const body = isWide ? members + property : members;
  return isInClass ? body : `[${body}]`;
}

/**
 * Rewrites the flags in `token` for Ruby, whose `m` is `s` in other dialects. Ruby's anchors always match at line
 * breaks; the `singleline` option disables that.
 */
function rewriteFlags(token: string, isWide: boolean): string {
  const unsupportedFlag = /[^(?:)aimsux-]/.exec(token);
  if (unsupportedFlag) throw new SyntaxError(`the flag ${unsupportedFlag[0]} in ${token} is not supported`);
  return token
    .replace(isWide ? /[au]/g : /[amu]/g, "")
    .replaceAll("s", "m")
    .replace(/-(?=[:)])/, "")
    .replace("(?)", "");
}

function rewriteToken(token: string, isInClass: boolean, isWide: boolean): string {
  if (token.startsWith("\\Q"))
    return token
      .replace(/^\\Q|\\E$/g, "")
      .replace(/[^\w\x80-\uffff]/g, (character) => `\\x{${character.charCodeAt(0).toString(16)}}`);
  if (/^(?:\\[pP].|\[:.)/.test(token)) return rewriteNamedClass(token, isInClass, isWide);
  if (token.startsWith("\\u{")) return token.replace("u", "x");
  if (/^\\u\w/.test(token)) return JSON.parse(`"${token}"`);
  if (token === "\\s" && !isWide) return isInClass ? ASCII_CLASSES.space : `[${ASCII_CLASSES.space}]`;
  // `\h` is a hexadecimal digit in Ruby, and horizontal white space in Java and PCRE.
  if (/^\\[CEFGHIJKLMNOPTUVXYhijlmopqy]$/.test(token)) throw new SyntaxError(`${token} is not supported`);
  if (isInClass) return token;
  if (token === "(?P<") return "(?<";
  if (token.startsWith("(?P=")) return `\\k<${token.slice(4, -1)}>`;
  if (token.startsWith("(?")) return rewriteFlags(token, isWide);
  if (/^\{.*\+$/.test(token)) throw new SyntaxError(`the possessive quantifier ${token} is not supported`);
  return !isWide && (token === "$" || token === "\\Z") ? "\\z" : token;
}

function toOniguruma(source: string, isWide: boolean): string {
  const tokens = source.match(TOKEN) ?? [];
  const isClassToken = (token = ""): boolean => /^(?:\\[dDsSwWpP]|\[:.)/.test(token);
  let classDepth = 0;
  const rewritten = tokens.map((token, index) => {
    const isInClass = classDepth > 0;
    if (token.startsWith("[") && !isClassToken(token)) {
      // Dialects agree that `[` starts a nested class only after `&&`, so it is escaped elsewhere.
      if (isInClass && tokens[index - 1] !== "&") {
        if (token.endsWith("]")) classDepth--;
        return `\\${token}`;
      }
      classDepth++;
      return token.replace(/\]$/, "\\]");
    }
    if (isInClass && token === "]") classDepth--;
    if (isInClass && token === "-" && (isClassToken(tokens[index - 1]) || isClassToken(tokens[index + 1])))
      return "\\-";
    return rewriteToken(token, isInClass, isWide);
  });
  // The translator supports class intersections only with the `v` flag, so they are rewritten here.
  return rewritten.join("").replace(/\[((?:\\.|[^\\[\]])+)&&(\[(?:\\.|[^\\[\]])+\])\]/g, "(?:(?=$2)[$1])");
}

/**
 * Returns a pattern for the `u` flag, or throws `SyntaxError`. Where the dialects differ, `isWide` selects the one in
 * which a construct matches more: Unicode named classes, and an end anchor that also matches before a final line feed.
 */
export function translatePattern(source: string, isWide: boolean): string {
  const { toRegExpDetails }: typeof Oniguruma = createRequire(import.meta.url)("oniguruma-to-es");
  const undelimited = source.replace(DELIMITED_PATTERN, (_, body, flags) => `(?${flags.replace(/[gy]/g, "")})${body}`);
  const { pattern, flags } = toRegExpDetails(toOniguruma(undelimited, isWide), {
    target: "ES2018",
    avoidSubclass: true,
    flags: "DW",
    rules: { singleline: !(isWide && /\(\?[a-z]*m/.test(undelimited)), asciiWordBoundaries: true, captureGroup: true },
  });
  // The translator treats an unknown Unicode property as a script name instead of throwing.
  const unknownProperty = pattern.match(/\\[pP]\{[^}]*\}/g)?.find((property) => !isRegex(property));
  if (unknownProperty) throw new SyntaxError(`the property ${unknownProperty.replace(/sc=|_/g, "")} is not supported`);
  return flags.includes("i") ? `(?i:${pattern})` : pattern;
}
