/**
 * The standard formats, each implemented from the grammar in its RFC. Unlisted formats are annotations. That includes
 * `idn-hostname` and `idn-email`, which need Unicode bidirectional classes that JavaScript does not expose.
 */
import { isHostname } from "./host-names.ts";
import type { Draft } from "./node.ts";

type FormatPredicate = (value: string) => boolean;

function createFullMatcher(grammar: string, flags = ""): FormatPredicate {
  const regex = new RegExp(`^(?:${grammar})$`, flags);
  return (value) => regex.test(value);
}

// RFC 3339

const MINUTES_PER_DAY = 24 * 60;

function isDate(value: string): boolean {
  const match = /^(\d{4})-(\d\d)-(\d\d)$/.exec(value);
  if (!match) return false;
  const [, year, month, day] = match.map(Number);
  const isLeap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  return day >= 1 && day <= [31, isLeap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1];
}

function isTime(value: string): boolean {
  const match = /^([01]\d|2[0-3]):([0-5]\d):([0-5]\d|60)(?:\.\d+)?(?:z|([+-])([01]\d|2[0-3]):([0-5]\d))$/i.exec(value);
  if (!match) return false;
  const [, hour, minute, second, sign, offsetHour = 0, offsetMinute = 0] = match;
  const offset = (sign === "-" ? -1 : 1) * (Number(offsetHour) * 60 + Number(offsetMinute));
  // A leap second is valid only in the last minute of the UTC day.
  return second !== "60" || (Number(hour) * 60 + Number(minute) - offset + 1) % MINUTES_PER_DAY === 0;
}

function isDateTime(value: string): boolean {
  return isDate(value.slice(0, 10)) && /[Tt]/.test(value.charAt(10)) && isTime(value.slice(11));
}

const DURATION_TIME = String.raw`T(?:\d+H(?:\d+M(?:\d+S)?)?|\d+M(?:\d+S)?|\d+S)`;
const DURATION_DATE = String.raw`(?:\d+Y(?:\d+M(?:\d+D)?)?|\d+M(?:\d+D)?|\d+D)`;
const DURATION = String.raw`P(?:${DURATION_DATE}(?:${DURATION_TIME})?|${DURATION_TIME}|\d+W)`;

// RFC 3986 and RFC 3987

const HEX = "[0-9A-Fa-f]";
const OCTET = String.raw`(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;
const isIpv4 = createFullMatcher(String.raw`${OCTET}(?:\.${OCTET}){3}`);
const isIpv6Group = createFullMatcher(`${HEX}{1,4}`);

function isIpv6(value: string): boolean {
  const tailIndex = value.lastIndexOf(":") + 1;
  const halves = (isIpv4(value.slice(tailIndex)) ? `${value.slice(0, tailIndex)}0:0` : value).split("::");
  const groups = halves.flatMap((half) => (half === "" ? [] : half.split(":")));
  return (
    groups.every(isIpv6Group) && (halves.length === 1 ? groups.length === 8 : halves.length === 2 && groups.length < 8)
  );
}

const ESCAPE = `%${HEX}{2}`;
const URI_UNESCAPED = String.raw`\w\-.~!$&'()*+,;=`;
const ASTRAL_PLANES = [..."123456789ABCD"].map((plane) => String.raw`\u{${plane}0000}-\u{${plane}FFFD}`).join("");
const UCS = String.raw`\xA0-\uD7FF\uF900-\uFDCF\uFDF0-\uFFEF${ASTRAL_PLANES}\u{E1000}-\u{EFFFD}`;
const PRIVATE_USE = String.raw`\uE000-\uF8FF\u{F0000}-\u{FFFFD}\u{100000}-\u{10FFFD}`;
const isFutureAddress = createFullMatcher(String.raw`[vV]${HEX}+\.[${URI_UNESCAPED}:]+`);

/**
 * Returns a predicate for URIs or IRIs. `letters` adds characters allowed everywhere, and `queryLetters` adds
 * characters allowed in the query.
 */
function createUriMatcher(needsScheme: boolean, letters = "", queryLetters = ""): FormatPredicate {
  const createCharacterPattern = (extraCharacters: string): string =>
    `(?:[${URI_UNESCAPED}${letters}${extraCharacters}]|${ESCAPE})*`;
  const scheme = String.raw`[A-Za-z][A-Za-z\d+.\-]*:`;
  // Without a scheme, a colon in the first segment would be parsed as a scheme delimiter.
  const start = needsScheme ? scheme : `(?:${scheme}|(?![^/?#]*:))`;
  const authority = String.raw`(?:${createCharacterPattern(":")}@)?(?:\[([^\]]*)\]|${createCharacterPattern("")})(?::\d*)?`;
  const path = `(?://${authority}(?:/${createCharacterPattern(":@/")})?|(?!//)${createCharacterPattern(":@/")})`;
  const regex = new RegExp(
    String.raw`^${start}${path}(?:\?${createCharacterPattern(`:@/?${queryLetters}`)})?(?:#${createCharacterPattern(":@/?")})?$`,
    "u",
  );
  return (value) => {
    const match = regex.exec(value);
    return match !== null && (match[1] === undefined || isIpv6(match[1]) || isFutureAddress(match[1]));
  };
}

export const isUriReference = createUriMatcher(false);

// RFC 6570, with the erratum that allows an apostrophe

const TEMPLATE_LITERAL = String.raw`[!#$&-;=?-\[\]_a-z~${UCS}${PRIVATE_USE}]|${ESCAPE}`;
const TEMPLATE_LETTER = String.raw`(?:\w|${ESCAPE})`;
const TEMPLATE_VARIABLE = String.raw`${TEMPLATE_LETTER}(?:\.?${TEMPLATE_LETTER})*(?::[1-9]\d{0,3}|\*)?`;
const TEMPLATE = String.raw`(?:${TEMPLATE_LITERAL}|\{[+#./;?&=,!@|]?${TEMPLATE_VARIABLE}(?:,${TEMPLATE_VARIABLE})*\})*`;

// RFC 5321

const ATOM = "[\\w!#$%&'*+\\-/=?^`{|}~]+";
const isLocalPart = createFullMatcher(String.raw`${ATOM}(?:\.${ATOM})*|"(?:[ !#-\[\]-~]|\\[ -~])*"`);

function isEmail(value: string): boolean {
  const separatorIndex = value.lastIndexOf("@");
  if (separatorIndex === -1 || !isLocalPart(value.slice(0, separatorIndex))) return false;
  const domain = value.slice(separatorIndex + 1);
  const literal = /^\[(IPv6:)?(.*)\]$/i.exec(domain);
  return literal ? (literal[1] ? isIpv6 : isIpv4)(literal[2]) : isHostname(domain);
}

// RFC 6901

const POINTER = "(?:/(?:[^~/]|~[01])*)*";

export function isRegex(value: string): boolean {
  try {
    new RegExp(value, "u");
    return true;
  } catch {
    return false;
  }
}

/** The first draft that defines each format. Formats of draft 4 are omitted. */
const FIRST_DRAFTS: readonly (readonly [RegExp, Draft])[] = [
  [/^(?:uri-reference|uri-template|json-pointer)$/, 6],
  [/^(?:date|time|iri|iri-reference|relative-json-pointer|regex)$/, 7],
  [/^(?:duration|uuid)$/, 2019],
];

export function isFormatDefined(name: string, draft: Draft): boolean {
  return FORMATS.has(name) && draft >= (FIRST_DRAFTS.find(([names]) => names.test(name))?.[1] ?? 4);
}

export const FORMATS: ReadonlyMap<string, FormatPredicate> = new Map([
  ["date-time", isDateTime],
  ["date", isDate],
  ["time", isTime],
  ["duration", createFullMatcher(DURATION)],
  ["email", isEmail],
  ["hostname", isHostname],
  ["ipv4", isIpv4],
  ["ipv6", isIpv6],
  ["uri", createUriMatcher(true)],
  ["uri-reference", isUriReference],
  ["iri", createUriMatcher(true, UCS, PRIVATE_USE)],
  ["iri-reference", createUriMatcher(false, UCS, PRIVATE_USE)],
  ["uri-template", createFullMatcher(TEMPLATE, "u")],
  ["uuid", createFullMatcher(`${HEX}{8}(?:-${HEX}{4}){3}-${HEX}{12}`)],
  ["json-pointer", createFullMatcher(POINTER)],
  ["relative-json-pointer", createFullMatcher(String.raw`(?:0|[1-9]\d*)(?:#|${POINTER})`)],
  ["regex", isRegex],
]);
