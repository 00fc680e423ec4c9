/**
 * Formats that JSON Schema does not define: custom formats, and those of OpenAPI's registry, pydantic, Zod, Kubernetes
 * and Google's APIs. The built-in patterns apply only to the strict interpretation, so each matches a subset of its
 * format.
 */
import { isObject, type Json, type JsonObject } from "../../../src/core/json.ts";
import { FORMATS } from "../formats.ts";
import type { SchemaLocation } from "../registry.ts";
import { addConjunct, type ExtensionContext, type FormatDefinition, type MutableNode } from "./context.ts";

const r = String.raw;
const HEX = "[0-9a-f]";
const OCTET = r`(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;
const IPV4 = r`(?:${OCTET}\.){3}${OCTET}`;
const IPV6 = `(?:${HEX}{1,4}:){7}${HEX}{1,4}|(?:${HEX}{1,4})?::(?:${HEX}{1,4})?`;
/** The host bits of a network are zero. */
const IPV4_NETWORK = r`${IPV4}/32|(?:${OCTET}\.){3}0/24|(?:${OCTET}\.){2}0\.0/16|${OCTET}\.0\.0\.0/8|0\.0\.0\.0/0`;
const IPV6_NETWORK = `(?:${IPV6})/128|(?:${HEX}{1,4}:){4}:/64|(?:${HEX}{1,4}:){2}:/32|::/0`;
const IPV4_INTERFACE = r`${IPV4}/(?:3[0-2]|[12]?\d)`;
const IPV6_INTERFACE = r`(?:${IPV6})/(?:12[0-8]|1[01]\d|[1-9]?\d)`;
const DOMAIN = r`(?:[a-z][a-z0-9]{0,11}\.){1,3}(?:com|org|net)`;
const URL_PATH = "(?:/[a-zA-Z0-9_~-]+)*";
const DATE = r`(?:19|20)\d\d-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])`;
const TIME = r`(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d`;
const DNS_LABEL = "[a-z](?:[a-z0-9-]{0,30}[a-z0-9])?";

function createBase64Pattern(digit: string): string {
  return `(?:${digit}{4})*(?:${digit}[AQgw]==|${digit}{2}[AEIMQUYcgkosw048]=)?`;
}

function createUuidPattern(version: number): string {
  return `${HEX}{8}-${HEX}{4}-${version}${HEX}{3}-[89ab]${HEX}{3}-${HEX}{12}`;
}

/**
 * Keyed by space-separated format names. For a format with a check digit or a registry, the pattern lists a few valid
 * values.
 */
const PATTERNS_BY_NAMES: Readonly<Record<string, string>> = {
  ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8].map((version) => [`uuid${version}`, createUuidPattern(version)])),
  guid: createUuidPattern(4),
  "byte base64": createBase64Pattern("[A-Za-z0-9+/]"),
  base64url: "(?:[A-Za-z0-9_-]{4})*",
  hex: `(?:${HEX}{2})*`,
  url: `https?://${DOMAIN}${URL_PATH}`,
  "multi-host-uri": r`postgres://[a-z]+:[a-z]+@${DOMAIN}:[1-9]\d{3}(?:,${DOMAIN}:[1-9]\d{3})?/[a-z]+`,
  "name-email": `[A-Z][a-z]{1,12} <[a-z]{1,12}@${DOMAIN}>`,
  "ipvanyaddress ip": `${IPV4}|${IPV6}`,
  ipv4network: IPV4_NETWORK,
  ipv6network: IPV6_NETWORK,
  "ipvanynetwork cidr": `${IPV4_NETWORK}|${IPV6_NETWORK}`,
  "ipv4interface cidrv4 ipv4-cidr": IPV4_INTERFACE,
  "ipv6interface cidrv6 ipv6-cidr": IPV6_INTERFACE,
  ipvanyinterface: `${IPV4_INTERFACE}|${IPV6_INTERFACE}`,
  "mac mac-address": `(?:${HEX}{2}:){5}${HEX}{2}`,
  "path file-path directory-path": r`/?(?:[a-zA-Z0-9_-]{1,12}/){0,3}[a-zA-Z0-9_-]{1,12}(?:\.[a-z]{1,4})?`,
  "json-string json": r`null|true|false|-?[1-9]\d{0,5}|"[a-z ]*"|\[(?:\d(?:,\d)*)?\]|\{(?:"[a-z]+":\d)?\}`,
  "decimal decimal128 double float": r`-?(?:0|[1-9]\d{0,7})(?:\.\d{1,6})?`,
  fraction: r`-?[1-9]\d{0,5}(?:/[1-9]\d{0,5})?`,
  "int32 int-or-string": r`0|-?[1-9]\d{0,8}`,
  int64: r`0|-?[1-9]\d{0,17}`,
  "uint32 unix-time": r`0|[1-9]\d{0,8}`,
  uint64: r`0|[1-9]\d{0,18}`,
  "color hexcolor": `#(?:${HEX}{3}|${HEX}{6})`,
  rgbcolor: r`rgb\(${OCTET},${OCTET},${OCTET}\)`,
  "datetime google-datetime": r`${DATE}T${TIME}(?:\.\d{3})?Z`,
  "date-time-local": `${DATE}T${TIME}`,
  "time-local partial-time": TIME,
  "google-duration": r`(?:0|[1-9]\d{0,6})(?:\.\d{3})?s`,
  "go-duration": r`[1-9]\d{0,3}(?:ns|us|ms|s|m|h)`,
  "zoneinfo timezone time-zone":
    "UTC|Europe/Berlin|America/New_York|Asia/Kolkata|Australia/Lord_Howe|Pacific/Kiritimati",
  "e164 phone": r`\+1(?:202|415|212)55501\d\d|\+442079460\d{3}`,
  "currency currency_code": "USD|EUR|JPY|KWD",
  "creditcard credit_card": "4111111111111111|5555555555554444|378282246310005",
  iban: "DE89370400440532013000|GB82WEST12345698765432",
  "isbn isbn13": "9780306406157|9783161484100",
  isbn10: "0306406152|080442957X",
  ssn: r`[1-5]\d\d-[1-9]\d-[1-9]\d{3}`,
  // The header is {"alg":"HS256","typ":"JWT"} and the payload {}.
  jwt: r`eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9\.e30\.[A-Za-z0-9_-]{42}[AEIMQUYcgkosw048]`,
  "bsonobjectid objectid": `${HEX}{24}`,
  cuid: "c[0-9a-z]{24}",
  cuid2: "[a-z][0-9a-z]{23}",
  ulid: "[0-7][0-9A-HJKMNP-TV-Z]{25}",
  nanoid: "[a-zA-Z0-9_-]{21}",
  xid: "[0-9a-v]{19}[0g]",
  ksuid: "[0-9A-Z][A-Za-z0-9]{26}",
  emoji: r`[\u{1F600}-\u{1F64F}]+`,
  semver: r`(?:(?:0|[1-9]\d{0,2})\.){2}(?:0|[1-9]\d{0,2})(?:-[a-z]{1,8})?`,
  "k8s-short-name": DNS_LABEL,
  "k8s-long-name": r`${DNS_LABEL}(?:\.${DNS_LABEL}){0,3}`,
  char: "[ -~]",
};
const PATTERNS = new Map(
  Object.entries(PATTERNS_BY_NAMES).flatMap(([names, pattern]) =>
    names.split(" ").map((name) => [name, `^(?:${pattern})$`] as const),
  ),
);
/** Formats that allow any string, or that the generator has patterns for. */
const UNCHECKED_FORMAT =
  /^(?:|binary|password|string|text|textarea|html|markdown|commonmark|idn-.*|iso-.*time|json-pointer-uri-fragment)$/;

function toFormatSchema(definition: FormatDefinition): Json {
  if (typeof definition === "string") return { pattern: definition };
  if (!(definition instanceof RegExp)) return definition as Json;
  const modifiers = definition.flags.replace(/[^ims]/g, "");
  return { pattern: modifiers ? `(?${modifiers}:${definition.source})` : definition.source };
}

export function applyFormat(node: MutableNode, location: SchemaLocation, context: ExtensionContext): void {
  if (node.format === undefined) return;
  const { formats = {} } = context;
  const name = location.dialect.isKubernetes && node.format === "duration" ? "go-duration" : node.format;
  if (Object.hasOwn(formats, node.format)) {
    addConjunct(node, context.compileInlineSchema(location, "format", toFormatSchema(formats[node.format])));
    [node.format, node.matchesFormat] = [undefined, undefined];
    return;
  }
  if (name !== node.format) [node.format, node.matchesFormat] = [name, undefined];
  const schema = location.value as JsonObject;
  // The schema's own `pattern` or `enum` is exact, and may contradict the built-in pattern of the format.
  const isConstrained = node.pattern || node.enum || isObject(schema.contentSchema) || node.const !== undefined;
  if (FORMATS.has(name) || isConstrained || node.type?.includes("string") === false) return;
  const pattern = PATTERNS.get(name);
  if (pattern === undefined) {
    if (node.type && !UNCHECKED_FORMAT.test(name))
      context.addWarning(
        location,
        `the format "${name}" is unknown, so any string is generated. Define it in the config's "formats"`,
      );
  } else if (context.isInterpretation("strict")) {
    // The built-in pattern may match no string of the required length, so it is then only preferred.
    const hasLengthLimit = node.maxLength !== undefined || (node.minLength ?? 0) > 1;
    const constraint = context.compileInlineSchema(location, "format", { pattern });
    if (hasLengthLimit) node.preferred = constraint;
    else addConjunct(node, constraint);
  }
}
