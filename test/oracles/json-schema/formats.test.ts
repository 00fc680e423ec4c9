import { expect, test } from "vitest";
import { FORMATS } from "../../../oracles/json-schema/formats.ts";

const splitWords = (text) => text.trim().split(/\s+/);
const createLabel = (length) => "a".repeat(length);
const formatMonthEnds = (days) => days.map((day, index) => `2021-${String(index + 1).padStart(2, "0")}-${day}`);
const MONTH_DAYS = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

/** Each row has a format, valid strings and invalid strings. */
const EXAMPLES = [
  [
    "date",
    [...formatMonthEnds(MONTH_DAYS), ...splitWords("2000-02-29 2024-02-29 0000-01-01")],
    [
      ...formatMonthEnds(MONTH_DAYS.map((days) => days + 1)),
      ...splitWords("1900-02-29 2021-00-01 2021-13-01 2021-01-00 12021-01-01 2021-01-011 2021-1-01"),
    ],
  ],
  [
    "time",
    splitWords("00:00:00Z 19:59:59.125z 23:59:60Z 01:29:60+01:30 15:59:60-08:00 23:29:60-00:30 12:00:00+23:59"),
    splitWords(
      "24:00:00Z 00:60:00Z 00:00:61Z 23:58:60Z 23:59:60+01:00 12:00:00 12:00:00.Z 12:00:00+24:00 12:00:00+01 012:00:00Z 12:00:00ZZ",
    ),
  ],
  [
    "date-time",
    splitWords("2024-02-29T12:00:00Z 2024-02-29t12:00:00+01:00"),
    ["2024-02-29 12:00:00Z", ...splitWords("2023-02-29T12:00:00Z 2024-02-29T25:00:00Z 2024-02-29")],
  ],
  [
    "duration",
    splitWords("P1Y2M3DT4H5M6S P10M P3D PT5M PT6S P2W"),
    splitWords("P PT P1YT P1Y2D PT1H2S P1W1D PT0.5S 1D"),
  ],
  ["ipv4", splitWords("0.0.0.0 255.249.199.10"), splitWords("256.0.0.0 01.0.0.0 1.2.3 1.2.3.4.5 1.2.3.4x")],
  [
    "ipv6",
    splitWords(":: ::1 a:: 1:2:3:4:5:6:7:fFfF 1:2:3:4:5:6:7:: ::1.2.3.4 1:2:3:4:5:6:1.2.3.4"),
    splitWords("1:2:3:4:5:6:7 1:2:3:4::5:6:7:8 1::2::3 :1::2 12345:: ::g 1.2.3.4 ::1.2.3 1:2:3:4:5:6:7:1.2.3.4"),
  ],
  [
    "hostname",
    [
      createLabel(63),
      [createLabel(63), createLabel(63), createLabel(63), createLabel(61)].join("."),
      ...splitWords(
        "a 1a.B-c a--b axn--b XN--bcher-kva.ch xn--ll-0ea xn--wva3je xn--4dbc5h xn--k8j5u xn--ngba1o xn--11b2ezcw70k",
      ),
    ],
    [
      "",
      createLabel(64),
      [createLabel(63), createLabel(63), createLabel(63), createLabel(62)].join("."),
      ...splitWords(
        "-a a- a. a..b a_b é xn--a xn--ls8h xn--al-0ea xn--la-0ea xn--wva3j xn--5db1e xn--vek xn--chb89f xn--07jt112bpxg xn--ngb6iyr xn--aa---o47jg78q",
      ),
    ],
  ],
  [
    "email",
    ['"a @\\"b"@c', ...splitWords("a@b a.b+`c@d.example a@[1.2.3.4] a@[IPv6:::1] a@[ipv6:1::]")],
    splitWords('ab @b a@ .a@b a..b@c a@b@c a@-b "a"b"@c é@b a@[::1] a@[IPv6:1.2.3.4] a@x[1.2.3.4] a@[1.2.3.4]x'),
  ],
  [
    "uri",
    splitWords("a: urn:x:y a+b://u:p@h:80/p:@/%4a?q/?#f/? a://[::1]/ a://[v1.x:y] a:/b a://"),
    splitWords("/a 1a:b a://h:x a://a@b@c a://[1] a://[v.x] a:%4 a:é a:b#c#d a:<b> a:?é"),
  ],
  ["uri-reference", ["", ...splitWords("//h /a:b a/b:c ?a:b #a a:b")], splitWords("1:b \\ //h:x é")],
  ["iri", splitWords("a://é/𐀀?\uE000#\u{E1000}"), splitWords("é a:\uE000 a:#\uE000 a:\uFFFE a:\u{1FFFF}")],
  ["iri-reference", splitWords("é ?\u{F0000}"), splitWords("\uE000 é:a")],
  [
    "uri-template",
    ["", ...splitWords("a/{b}%41é {+a.b,c*,%41:9999}")],
    splitWords("{} {a a} {a:0} {a:10000} {a..b} {a,} %4 <"),
  ],
  [
    "uuid",
    ["01234567-89ab-cdef-ABCD-0123456789ab"],
    splitWords("01234567-89ab-cdef-ABCD-0123456789a 0123456789abcdefABCD0123456789ab"),
  ],
  ["json-pointer", ["", ...splitWords("/ /a~0~1//b")], splitWords("a /~ /~2 #/a")],
  ["relative-json-pointer", splitWords("0 10# 1/a"), ["", ...splitWords("01 -1 /a 0#/a")]],
  ["regex", ["", "\\p{L}(?<=a)"], ["(", "\\a"]],
];

test.each(EXAMPLES)("%s follows its grammar", (format, validValues, invalidValues) => {
  expect(validValues.filter((value) => !FORMATS.get(format)(value))).toEqual([]);
  expect(invalidValues.filter((value) => FORMATS.get(format)(value))).toEqual([]);
});

test("every asserted format has examples", () => {
  expect(EXAMPLES.map(([format]) => format).sort()).toEqual([...FORMATS.keys()].sort());
});
