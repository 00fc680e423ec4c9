/** Times, sources and ids on which a general-purpose parser disagrees with the contract. */
import { SOURCE_LENGTH_MAX } from "../../src/contracts/event.ts";
import { type Json, replaceValueAt } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import {
  type BoundaryTarget,
  createInvalidTarget,
  createTargetPair,
  createValidTarget,
  toVariationTarget,
} from "../acceptance/boundary-target.ts";

const DAYS_PER_MONTH = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const FEBRUARY_VARIANTS: Readonly<Record<string, { readonly days: number; generateYear(random: Random): number }>> = {
  "a common year": {
    days: 28,
    generateYear: (random) => 4 * generateLeapYearIndex(random) + random.nextIntBetween(1, 3),
  },
  "a leap year": { days: 29, generateYear: (random) => 4 * generateLeapYearIndex(random) },
  "a common century": {
    days: 28,
    generateYear: (random) =>
      random.pickItem([1900, 2100, 400 * random.nextIntBelow(25) + 100 * random.nextIntBetween(1, 3)]),
  },
  "a leap century": { days: 29, generateYear: (random) => random.pickItem([2000, 400 * random.nextIntBetween(1, 24)]) },
  "the year 0": { days: 29, generateYear: () => 0 },
};

/**
 * Returns `year / 4` for a leap year not divisible by 100, in the 1900s, the 2000s, the first century or a random
 * century.
 */
function generateLeapYearIndex(random: Random): number {
  return 25 * random.pickItem([19, 20, 0, random.nextIntBelow(100)]) + random.nextIntBetween(1, 24);
}

function padNumber(number: number, digits = 2): string {
  return String(number).padStart(digits, "0");
}

function replaceDate(event: Json, year: number, month: number, day: number, random: Random): Json {
  const timeOfDay = random.pickItem(["12:34:56", "00:00:00", "23:59:59.999"]);
  return replaceValueAt(event, ["time"], `${padNumber(year, 4)}-${padNumber(month)}-${padNumber(day)}T${timeOfDay}Z`);
}

export function generateTime(random: Random): string {
  const month = random.nextIntBelow(12);
  const date = `${padNumber(random.nextIntBelow(10_000), 4)}-${padNumber(month + 1)}-${padNumber(random.nextIntBetween(1, DAYS_PER_MONTH[month]))}`;
  const timeOfDay = [24, 60, 60].map((bound) => padNumber(random.nextIntBelow(bound))).join(":");
  const digits = random.nextIntBelow(4);
  return `${date}T${timeOfDay}${digits === 0 ? "" : `.${padNumber(random.nextIntBelow(10 ** digits), digits)}`}Z`;
}

function createLiteralTargets(
  field: string,
  literals: Readonly<Record<string, string>>,
  createTarget: typeof createValidTarget,
): BoundaryTarget[] {
  return Object.entries(literals).flatMap(([name, choices]) =>
    choices.split("|").map((literal, index) => {
      const target = createTarget<Json>(`#/${field} ${name}, ${JSON.stringify(literal)}`, (event) =>
        replaceValueAt(event, [field], literal),
      );
      return index === 0 ? target : toVariationTarget(target);
    }),
  );
}

const UNUSUAL_TIMES = {
  "in a year below 100": "0001-01-01T00:00:00Z|0099-12-31T23:59:59Z|0000-01-01T00:00:00Z",
  "on a day that Rome skipped": "1582-10-10T12:00:00Z",
  "at an epoch": "1970-01-01T00:00:00Z|1969-12-31T23:59:59.999Z|2038-01-19T03:14:08Z",
  "with a short fraction": "2024-05-15T12:34:56.1Z|2024-05-15T12:34:56.10Z|2024-05-15T12:34:56.0Z",
  "with a fraction of zeros": "2024-05-15T12:34:56.000Z",
};
const INVALID_TIMES = {
  "with a leap second": "2016-12-31T23:59:60Z",
  "with second 60": "2024-05-15T12:34:60Z",
  "with minute 60": "2024-05-15T12:60:00Z",
  "with hour 24": "2024-05-15T24:00:00Z",
  "with day 0": "2024-05-00T12:34:56Z",
  "with month 0 or 13": "2024-00-15T12:34:56Z|2024-13-15T12:34:56Z",
  "with an offset": "2024-05-15T12:34:56+00:00|2024-05-15T12:34:56-00:00|2024-05-15T12:34:56+0100",
  "with a part left out": "2024-05-15T12:34:56|2024-05-15T12:34Z|2024-05-15|2024-5-15T12:34:56Z",
  "with other separators": "2024-05-15t12:34:56Z|2024-05-15T12:34:56z|2024-05-15 12:34:56Z|2024-05-15T12:34:56,1Z",
  "with a fraction of 0 or 4 digits": "2024-05-15T12:34:56.1234Z|2024-05-15T12:34:56.Z",
  "with a longer year": "12024-05-15T12:34:56Z|+002024-05-15T12:34:56Z|-2024-05-15T12:34:56Z",
};
const UNUSUAL_SOURCES = {
  "with an odd host": `https://a|https://999.999|https://A.B|https://a--b.c|https://xn--a.b|https://${"a".repeat(64)}.b`,
  "with an odd path": "https://a.b/|https://a.b//|https://a.b/../c|https://a.b/~c:d",
  "as an odd URN": "urn:a:b|urn:a-:b|urn:uuid:b|urn:urn:b|urn:A:b::/~",
};
const INVALID_SOURCES = {
  "with another scheme": "http://a.b|ftp://a.b|HTTPS://a.b|URN:a:b|//a.b|/a|https:/a.b",
  "with a port or a user": "https://a.b:443|https://a.b:1/c|https://c@a.b",
  "with a query, a fragment or an escape": "https://a.b/?c|https://a.b/#c|https://a.b/%20|urn:a:b%20|urn:a:b#c",
  "with a bad host":
    "https://-a.b|https://a-.b|https://a.b-|https://a..b|https://a.b.|https://a_b.c|https://|https://[::1]",
  "as a bad URN": "urn:a|urn:a:|urn::b|urn:-a:b|urn:a:-b|urn:a.b:c",
};
const INVALID_IDS = {
  "as the nil or the greatest UUID": "00000000-0000-0000-0000-000000000000|ffffffff-ffff-ffff-ffff-ffffffffffff",
  "without its hyphens": "3f2b8c1e5a7d4e6f9b3c2d4e6f7a8b9c",
};

export function createTimeTargets(): BoundaryTarget[] {
  const monthEndTargets = DAYS_PER_MONTH.flatMap((days, index) =>
    createTargetPair(
      `calendar, the end of month ${index + 1}`,
      (excess) => (event, random) =>
        replaceDate(
          event,
          4 * generateLeapYearIndex(random) + random.nextIntBelow(4),
          index + 1,
          days + excess,
          random,
        ),
    ),
  );
  const februaryTargets = Object.entries(FEBRUARY_VARIANTS).flatMap(([name, { days, generateYear }]) =>
    createTargetPair(
      `calendar, the end of February in ${name}`,
      (excess) => (event, random) => replaceDate(event, generateYear(random), 2, days + excess, random),
    ),
  );
  return [
    ...monthEndTargets,
    ...februaryTargets,
    ...createLiteralTargets("time", UNUSUAL_TIMES, createValidTarget),
    ...createLiteralTargets("time", INVALID_TIMES, createInvalidTarget),
  ];
}

export function createIdentifierTargets(): BoundaryTarget[] {
  const targets = [
    ...createLiteralTargets("source", UNUSUAL_SOURCES, createValidTarget),
    ...createLiteralTargets("source", INVALID_SOURCES, createInvalidTarget),
  ];
  const maxLengthTargets = ["urn:a:", "https://", "https://a.b/"].flatMap((prefix) =>
    createTargetPair(
      `#/source maxLength ${SOURCE_LENGTH_MAX}, after ${prefix}`,
      (excess) => (event) => replaceValueAt(event, ["source"], prefix.padEnd(SOURCE_LENGTH_MAX + excess, "a")),
    ),
  );
  return [...targets, ...maxLengthTargets, ...createLiteralTargets("id", INVALID_IDS, createInvalidTarget)].map(
    toVariationTarget,
  );
}
