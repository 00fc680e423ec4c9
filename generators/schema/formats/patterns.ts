/**
 * String formats as patterns, so that they can be intersected with a schema's patterns and length limits. Validators
 * disagree on edge cases, so `valid` matches only strings that all accept, and `nearMisses` only strings that all
 * reject.
 */
const r = String.raw;

export interface FormatPatterns {
  readonly valid: string;
  /**
   * A superset, used if the schema's pattern or length limits exclude all of `valid`. Its samples must be validated.
   */
  readonly permissive?: string;
  /** Patterns, by name, for valid strings that implementations often reject. */
  readonly edgeCases?: Readonly<Record<string, string>>;
  readonly nearMisses?: Readonly<Record<string, string>>;
}

function mapPatterns(
  patterns: Readonly<Record<string, string>>,
  wrapPattern: (pattern: string) => string,
): typeof patterns {
  return Object.fromEntries(Object.entries(patterns).map(([name, pattern]) => [name, wrapPattern(`(?:${pattern})`)]));
}

const YEAR = r`(?:19\d\d|20\d\d|[1-9]\d{3})`;
const LEAP_YEAR = r`[1-9]\d(?:0[48]|[2468][048]|[13579][26])`;
const LEAP_CENTURY = "(?:[2468][048]|[13579][26])00";
const COMMON_CENTURY = r`(?:[1-9][13579]|[2468][26]|[13579][048])00`;
const COMMON_YEAR = r`[1-9]\d(?:\d[13579]|[02468][26]|[13579][048])`;
const MONTH = "(?:0[1-9]|1[0-2])";
const LONG_MONTH = "(?:0[13578]|1[02])";
const SHORT_MONTH = "(?:0[469]|11)";
const DAY = r`(?:0[1-9]|1\d|2[0-8])`;
const DATE = `(?:${YEAR}-(?:${MONTH}-${DAY}|${LONG_MONTH}-(?:29|3[01])|${SHORT_MONTH}-(?:29|30))|${LEAP_YEAR}-02-29)`;
const DATE_EDGE_CASES = {
  "31st of a long month": `${YEAR}-${LONG_MONTH}-31`,
  "30th of a short month": `${YEAR}-${SHORT_MONTH}-30`,
  "28 February": `${COMMON_YEAR}-02-28`,
  "29 February of a leap year": `${LEAP_YEAR}-02-29`,
  "29 February of a leap century": `${LEAP_CENTURY}-02-29`,
  "first day of a year": `${YEAR}-01-01`,
  "last day of 9999": "9999-12-31",
};
const DATE_NEAR_MISSES = {
  "31st of a short month": `${YEAR}-${SHORT_MONTH}-31`,
  "29 February of a common year": `${COMMON_YEAR}-02-29`,
  "29 February of a common century": `${COMMON_CENTURY}-02-29`,
  "30 February": `${LEAP_YEAR}-02-30`,
  "day 32": `${YEAR}-${LONG_MONTH}-32`,
  "day 0": `${YEAR}-${MONTH}-00`,
  "month 13": `${YEAR}-13-${DAY}`,
  "month 0": `${YEAR}-00-${DAY}`,
  "one-digit month": `${YEAR}-[1-9]-${DAY}`,
  "non-ASCII digit": `${YEAR}-${MONTH}-1[٠-٩]`,
};

const HOUR = r`(?:[01]\d|2[0-3])`;
const MINUTE_OR_SECOND = r`[0-5]\d`;
const TIME_OF_DAY = `${HOUR}:${MINUTE_OR_SECOND}:${MINUTE_OR_SECOND}`;
const FRACTION = r`(?:\.\d{1,9})?`;
const ZONE = `(?:Z|[+-](?!00:00)${HOUR}:${MINUTE_OR_SECOND}|\\+00:00)`;
const TIME = TIME_OF_DAY + FRACTION + ZONE;
const PERMISSIVE_DATE = r`\d{4}-${MONTH}-(?:${DAY}|29|3[01])`;
const PERMISSIVE_TIME = r`${TIME_OF_DAY}(?:\.\d+)?(?:[Zz]|[+-]${HOUR}:${MINUTE_OR_SECOND})`;
const TIME_EDGE_CASES = {
  midnight: `00:00:00(?:\\.0{1,9})?${ZONE}`,
  "last second of a day": `23:59:59(?:\\.9{1,9})?${ZONE}`,
  "largest offset": `${TIME_OF_DAY}[+-]23:59`,
};
const TIME_NEAR_MISSES = {
  "hour 24": `24:00:00${FRACTION}Z`,
  "minute 60": `${HOUR}:60:${MINUTE_OR_SECOND}${FRACTION}Z`,
  "second 60 in mid-hour": `${HOUR}:[0-4]\\d:60${FRACTION}Z`,
  "second 61": `23:59:61${FRACTION}Z`,
  "offset of 24 hours": `${TIME_OF_DAY}[+-]24:00`,
  "no offset": TIME_OF_DAY,
  "empty fraction": `${TIME_OF_DAY}\\.Z`,
};

const DURATION_TIME = r`T(?:\d{1,4}H(?:\d{1,4}M(?:\d{1,4}S)?)?|\d{1,4}M(?:\d{1,4}S)?|\d{1,6}S)`;
const DURATION_DATE = r`(?:\d{1,4}Y(?:\d{1,4}M(?:\d{1,4}D)?)?|\d{1,4}M(?:\d{1,4}D)?|\d{1,4}D)`;

const HEX = "[0-9a-fA-F]";
const OCTET = r`(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;
const IPV4 = `(?:${OCTET}\\.){3}${OCTET}`;
const HEXTET = `${HEX}{1,4}`;
const IPV6 = `(?:(?:${HEXTET}:){7}${HEXTET}|(?:${HEXTET}(?::${HEXTET}){0,2})?::(?:${HEXTET}(?::${HEXTET}){0,3})?|::ffff:${IPV4})`;
/** Excludes consecutive hyphens, which indicate a reserved or Punycode label. */
const LABEL = "[a-zA-Z0-9](?:-?[a-zA-Z0-9]){0,19}";
const TOP_LABEL = "(?:com|org|[a-z]{2,12})";
const DOMAIN = `(?:${LABEL}\\.){1,4}${TOP_LABEL}`;
const PERMISSIVE_DOMAIN = r`(?:[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?(?:\.(?!$)|$))+`;
const MAILBOX = "[a-zA-Z0-9_+-]{1,24}(?:\\.[a-zA-Z0-9_+-]{1,16}){0,2}";

const PATH_CHAR = `(?:[a-zA-Z0-9._~!$&'()*+,;=:@-]|%[2-7]${HEX})`;
const PATH = `(?:/${PATH_CHAR}*)*`;
const SUFFIX = `(?:\\?(?:${PATH_CHAR}|[/?])*)?(?:#(?:${PATH_CHAR}|[/?])*)?`;
const SCHEME = "(?:https?|urn|[a-z][a-z0-9+.-]*)";
const HOST = "[a-zA-Z0-9][a-zA-Z0-9.-]*";
const URI = `${SCHEME}:(?://(?:[a-z]+@)?${HOST}(?::[1-9]\\d{0,3})?${PATH}|(?:///|/)?${PATH_CHAR}+${PATH})${SUFFIX}`;
const REFERENCE = `(?:${URI}|(?:/?[a-zA-Z0-9._~-]+${PATH}|/)?${SUFFIX})`;
const IRI = `https?://${HOST}(?:/[a-zéλ中]*)+`;
const URI_NEAR_MISSES = {
  "a space": "https://[a-z]+\\.com/[a-z]* [a-z]+",
  "broken percent escape": "https://[a-z]+\\.com/[a-z]*%[0-9]?[g-z]",
  "a backslash": r`https://[a-z]+\.com/[a-z]*\\[a-z]+`,
};
const NO_SCHEME = { "no scheme": "//[a-z]+\\.com/[a-z]*" };
const NOT_ASCII = { "non-ASCII letter": "https://[a-z]+\\.com/[a-z]*é" };

const POINTER = "(?:/(?:[^~/]|~[01])*)*";
const UUID_TAIL = `-${HEX}{4}-${HEX}{4}-${HEX}{4}-`;

const EMAIL: FormatPatterns = {
  valid: `${MAILBOX}@${DOMAIN}`,
  permissive: `[\\w.!#$%&'*+/=?^{|}~-]{1,64}@${PERMISSIVE_DOMAIN}`,
  edgeCases: {
    "64 characters before the @": `[a-z]{64}@${DOMAIN}`,
    punctuation: `[a-z][!#$%&'*/=?^{|}~]{1,4}@${DOMAIN}`,
  },
  nearMisses: {
    "no @": `${MAILBOX}\\.com`,
    "nothing before the @": `@${DOMAIN}`,
    "nothing after the @": `${MAILBOX}@`,
    "leading dot": `\\.${MAILBOX}@${DOMAIN}`,
    "dot before the @": `${MAILBOX}\\.@${DOMAIN}`,
    "two dots": `[a-z]+\\.\\.[a-z]+@${DOMAIN}`,
  },
};
const HOSTNAME: FormatPatterns = {
  valid: `(?:${LABEL}\\.){0,4}${TOP_LABEL}`,
  permissive: PERMISSIVE_DOMAIN,
  edgeCases: { "label of 63": "[a-z]{63}\\.com", "253 characters": "(?:[a-z]{63}\\.){3}[a-z]{61}" },
  nearMisses: {
    "label of 64": "[a-z]{64}\\.com",
    "leading hyphen": `-${DOMAIN}`,
    "trailing hyphen": "[a-z]{1,9}-\\.com",
    "empty label": "[a-z]{1,9}\\.\\.com",
    "a space": "[a-z]{1,9} [a-z]{1,9}\\.com",
  },
};

const FORMATS: Readonly<Record<string, FormatPatterns>> = {
  date: { valid: DATE, permissive: PERMISSIVE_DATE, edgeCases: DATE_EDGE_CASES, nearMisses: DATE_NEAR_MISSES },
  time: { valid: TIME, permissive: PERMISSIVE_TIME, edgeCases: TIME_EDGE_CASES, nearMisses: TIME_NEAR_MISSES },
  "date-time": {
    valid: `${DATE}T${TIME}`,
    permissive: `${PERMISSIVE_DATE}[Tt]${PERMISSIVE_TIME}`,
    edgeCases: {
      ...mapPatterns(DATE_EDGE_CASES, (date) => `${date}T${TIME}`),
      ...mapPatterns(TIME_EDGE_CASES, (time) => `${DATE}T${time}`),
    },
    nearMisses: {
      ...mapPatterns(DATE_NEAR_MISSES, (date) => `${date}T${TIME}`),
      ...mapPatterns(TIME_NEAR_MISSES, (time) => `${DATE}T${time}`),
      "no time": DATE,
    },
  },
  duration: {
    valid: `P(?:${DURATION_DATE}(?:${DURATION_TIME})?|${DURATION_TIME}|\\d{1,3}W)`,
    edgeCases: { zero: "PT0S|P0D" },
    nearMisses: {
      "no parts": "PT?",
      "empty time": r`P\dDT`,
      "hours before the T": r`P\dH`,
      "out of order": r`P\dD\dY`,
    },
  },
  email: EMAIL,
  "idn-email": EMAIL,
  hostname: HOSTNAME,
  "idn-hostname": HOSTNAME,
  ipv4: {
    valid: IPV4,
    edgeCases: { lowest: r`0\.0\.0\.0`, highest: r`255\.255\.255\.255` },
    nearMisses: {
      "octet 256": `(?:${OCTET}\\.){3}256|256(?:\\.${OCTET}){3}`,
      "three octets": `(?:${OCTET}\\.){2}${OCTET}`,
      "five octets": `${IPV4}\\.${OCTET}`,
      "leading zero": `(?:${OCTET}\\.){3}0[1-9]\\d`,
    },
  },
  ipv6: {
    valid: IPV6,
    permissive: `(?:${HEXTET}:){6}${IPV4}|(?:${HEXTET}(?::${HEXTET}){0,6})?::(?:(?:${HEXTET}:){0,6}(?:${HEXTET}|${IPV4}))?`,
    edgeCases: { "all zero": "::", longest: `(?:${HEX}{4}:){7}${HEX}{4}`, "IPv4 tail": `::ffff:${IPV4}` },
    nearMisses: {
      "seven groups": `(?:${HEXTET}:){6}${HEXTET}`,
      "nine groups": `(?:${HEXTET}:){8}${HEXTET}`,
      "five digits": `[1-9]${HEX}{4}::`,
      "two gaps": `${HEXTET}::${HEXTET}::${HEXTET}`,
    },
  },
  uri: {
    valid: URI,
    edgeCases: { "IPv6 host": "https://\\[::1\\]/[a-z]*" },
    nearMisses: { ...NO_SCHEME, ...URI_NEAR_MISSES, ...NOT_ASCII },
  },
  "uri-reference": { valid: REFERENCE, edgeCases: { empty: "" }, nearMisses: { ...URI_NEAR_MISSES, ...NOT_ASCII } },
  iri: { valid: `${URI}|${IRI}`, nearMisses: { ...NO_SCHEME, ...URI_NEAR_MISSES } },
  "iri-reference": { valid: `${REFERENCE}|${IRI}`, nearMisses: URI_NEAR_MISSES },
  "uri-template": {
    valid: r`(?:[a-zA-Z0-9/:._?=&-]|\{[+#./;?&]?[a-z_]+(?:\*|:[1-9])?(?:,[a-z_]+)*\})*`,
    nearMisses: { "unclosed brace": r`/[a-z]*\{[a-z]+`, "empty braces": r`/[a-z]*\{\}` },
  },
  uuid: {
    valid: `${HEX}{8}${UUID_TAIL}${HEX}{12}`,
    edgeCases: { nil: "0{8}(?:-0{4}){3}-0{12}", "upper case": "[A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}" },
    nearMisses: {
      "a digit short": `${HEX}{8}${UUID_TAIL}${HEX}{11}`,
      "a digit over": `${HEX}{8}${UUID_TAIL}${HEX}{13}`,
      "letter g": `${HEX}{7}g${UUID_TAIL}${HEX}{12}`,
      "no hyphens": `${HEX}{32}`,
    },
  },
  "json-pointer": {
    valid: POINTER,
    edgeCases: { empty: "", escapes: "/~0~1" },
    nearMisses: { "no leading slash": "[a-z]+/[a-z]*", "bare tilde": "/[a-z]*~2?" },
  },
  "relative-json-pointer": {
    valid: `(?:0|[1-9]\\d{0,2})(?:#|${POINTER})`,
    nearMisses: { "no number": "/[a-z]+", "leading zero": "0[1-9]/[a-z]+", negative: "-[1-9]/[a-z]+" },
  },
  regex: {
    valid: r`\^?(?:(?:[a-zA-Z0-9 _/.-]|\\[dws.]|\[a-z\]|\([a-z]+\|[a-z]+\))[*+?]?)*\$?`,
    nearMisses: { "unclosed group": r`[a-z]*\([a-z]*`, "unclosed class": r`[a-z]*\[[a-z]+` },
  },
  // The remaining formats are not in the specification, but ajv-formats asserts them.
  "iso-time": { valid: TIME },
  "iso-date-time": { valid: `${DATE}T${TIME}` },
  "json-pointer-uri-fragment": { valid: "#(?:/(?:[a-zA-Z0-9_.-]|~[01])*)*" },
};

function anchorPattern(pattern: string): string {
  return `^(?:${pattern})$`;
}

/** Returns the patterns of format `name`, anchored at both ends, or undefined if the format is unknown. */
export function getFormatPatterns(name: string): Required<FormatPatterns> | undefined {
  if (!Object.hasOwn(FORMATS, name)) return undefined;
  const { valid, permissive = valid, edgeCases = {}, nearMisses = {} } = FORMATS[name];
  return {
    valid: anchorPattern(valid),
    permissive: anchorPattern(permissive),
    edgeCases: mapPatterns(edgeCases, anchorPattern),
    nearMisses: mapPatterns(nearMisses, anchorPattern),
  };
}
