/**
 * The ABNF of RFC 3986 (appendix A) and RFC 3987 (section 2.2), one constant for each rule. Shares no code with the
 * generator or the reference validator.
 */
const HEXDIG = "[0-9A-Fa-f]";
const SUB_DELIMS = "[!$&'()*+,;=]";
const UNRESERVED = "[A-Za-z0-9._~-]";
const PCT_ENCODED = `%${HEXDIG}${HEXDIG}`;
const SCHEME = "[A-Za-z][A-Za-z0-9+.-]*";
const DEC_OCTET = "(?:[0-9]|[1-9][0-9]|1[0-9]{2}|2[0-4][0-9]|25[0-5])";
const IPV4_ADDRESS = Array(4).fill(DEC_OCTET).join("\\.");
const H16 = `${HEXDIG}{1,4}`;
const LS32 = `(?:${H16}:${H16}|${IPV4_ADDRESS})`;
const IPV6_TAILS = [...[4, 3, 2, 1, 0].map((count) => `(?:${H16}:){${count}}${LS32}`), H16, ""];
const IPV6_ADDRESS = [
  `(?:${H16}:){6}${LS32}`,
  `::(?:${H16}:){5}${LS32}`,
  ...IPV6_TAILS.map((tail, index) => `(?:(?:${H16}:){0,${index}}${H16})?::${tail}`),
].join("|");
const IP_LITERAL = `\\[(?:${IPV6_ADDRESS}|[vV]${HEXDIG}+\\.(?:${UNRESERVED}|${SUB_DELIMS}|:)+)\\]`;
const UCSCHAR =
  "(?![\\p{Noncharacter_Code_Point}\\u{E0000}-\\u{E0FFF}])[\\xA0-\\uD7FF\\uF900-\\uFFEF\\u{10000}-\\u{EFFFD}]";

function compileGrammar(unreserved, privateCharacter) {
  const regNameCharacter = `(?:${unreserved}|${PCT_ENCODED}|${SUB_DELIMS})`;
  const pchar = `(?:${regNameCharacter}|[:@])`;
  const authority = `(?:(?:${regNameCharacter}|:)*@)?(?:${IP_LITERAL}|${regNameCharacter}*)(?::[0-9]*)?`;
  const pathAbempty = `(?:/${pchar}*)*`;
  const pathRootless = `${pchar}+${pathAbempty}`;
  const pathAbsolute = `/(?:${pathRootless})?`;
  const pathNoscheme = `(?:${regNameCharacter}|@)+${pathAbempty}`;
  const suffix = `(?:\\?(?:${pchar}|${privateCharacter}|[/?])*)?(?:#(?:${pchar}|[/?])*)?`;
  const uri = `${SCHEME}:(?://${authority}${pathAbempty}|${pathAbsolute}|${pathRootless}|)${suffix}`;
  const relativeRef = `(?://${authority}${pathAbempty}|${pathAbsolute}|${pathNoscheme}|)${suffix}`;
  return [uri, `${uri}|${relativeRef}`].map((source) => new RegExp(`^(?:${source})$`, "u"));
}

const [uri, uriReference] = compileGrammar(UNRESERVED, "[]");
const [iri, iriReference] = compileGrammar(`${UNRESERVED}|${UCSCHAR}`, "\\p{Private_Use}");

export const URI_GRAMMARS = { uri, "uri-reference": uriReference, iri, "iri-reference": iriReference };
