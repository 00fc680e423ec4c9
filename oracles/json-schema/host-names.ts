/**
 * Validates host names according to RFC 1123 and IDNA2008 (RFC 5890 to 5893). Node.js provides Punycode and the joiner
 * rules, but implements the more permissive UTS 46, so this module adds the missing restrictions.
 */
import { domainToASCII, domainToUnicode } from "node:url";

const NAME_LENGTH_MAX = 253;
const ASCII_LABEL = /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/i;

/** Letters, digits and marks, followed by the exceptions that RFC 5892 allows, some only in context. */
const ALLOWED =
  /^(?:[\p{Ll}\p{Lu}\p{Lo}\p{Lm}\p{Nd}\p{Mn}\p{Mc}\-\u06FD\u06FE\u0F0B\u3007\xB7\u0375\u05F3\u05F4\u30FB]|\u200C|\u200D)+$/u;

const FORBIDDEN = [
  /^-|-$|^..--|^\p{M}/u,
  /[\u0640\u07FA\u3031-\u3035\u303B]|\u302E|\u302F/,
  // Old Hangul jamo, and the blocks of marks for symbols and for music.
  /[\u1100-\u11FF\uA960-\uA97F\uD7B0-\uD7FF]|[\u20D0-\u20FF]|[\u{1D100}-\u{1D24F}]/u,
  /(?<!l)\xB7|\xB7(?!l)/,
  /\u0375(?!\p{Script=Greek})/u,
  /(?<!\p{Script=Hebrew})[\u05F3\u05F4]/u,
  /^(?!.*[\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Han}]).*\u30FB/u,
  /^(?=.*[\u0660-\u0669]).*[\u06F0-\u06F9]/,
];

function isUnicodeLabel(label: string): boolean {
  return ALLOWED.test(label) && !FORBIDDEN.some((rule) => rule.test(label));
}

function isAsciiLabel(label: string): boolean {
  if (!ASCII_LABEL.test(label)) return false;
  if (!/^xn--/i.test(label)) return true;
  const decoded = domainToUnicode(label);
  return isUnicodeLabel(decoded) && domainToASCII(decoded) === label.toLowerCase();
}

export function isHostname(hostname: string): boolean {
  return hostname.length <= NAME_LENGTH_MAX && hostname.split(".").every(isAsciiLabel);
}
