/** Passes for interdependent strings: dates with a fixed interval, and equivalent forms of one string. */
import { DAY_MS, parseDateTime } from "../../core/date-time.ts";
import type { Json } from "../../core/json.ts";
import type { CandidateSearch, ShrinkState } from "../cursor.ts";
import { compareStrings } from "../order.ts";
import { listNodes, mapLeaves } from "../rewrite.ts";

const CALENDAR_START_MS = Date.parse("0001-01-01");

function getDistinctStrings({ best }: ShrinkState): string[] {
  return [...new Set(listNodes(best).flatMap(({ value }) => (typeof value === "string" ? value : [])))];
}

function isDateString(leaf: Json): leaf is string {
  return typeof leaf === "string" && parseDateTime(leaf)?.date !== undefined && !Number.isNaN(Date.parse(leaf));
}

/** Subtracts `ms` from `date` and returns the result in UTC. If `date` has no time of day, neither does the result. */
function subtractMs(date: string, ms: number): string {
  const isoString = new Date(Date.parse(date) - ms).toISOString();
  return date.includes("T") ? isoString.replace(".000Z", "Z") : isoString.slice(0, 10);
}

function subtractFromDatePart(date: string, ms: number): string {
  return subtractMs(date.slice(0, 10), ms) + date.slice(10);
}

/**
 * Shifts all dates and times by one offset, so that the earliest moves to the start of the calendar, its year or its
 * day.
 */
export function* shiftDates(state: ShrinkState): CandidateSearch {
  const dates = getDistinctStrings(state).filter(isDateString);
  if (dates.length === 0) return;
  const earliestMs = dates.reduce((min, date) => Math.min(min, Date.parse(date)), Infinity);
  const [earliestDay] = dates.map((date) => date.slice(0, 10)).sort();
  const getOffsetMs = (day: string): number => Date.parse(earliestDay) - Date.parse(day);
  // Preserves the month and day; year 4 is the first with a 29 February.
  const days = ["0001-01-01", ...["0001", "0004"].map((year) => year + earliestDay.slice(4))];
  const transforms = [
    (date: string) => subtractMs(date, earliestMs - CALENDAR_START_MS),
    ...days.map((day) => (date: string) => subtractFromDatePart(date, getOffsetMs(day))),
    (date: string) => subtractMs(date, (earliestMs - CALENDAR_START_MS) % DAY_MS),
    (date: string) => subtractMs(date, 0),
  ];
  for (const transformDate of transforms) {
    if (yield mapLeaves(state.best, (leaf) => (isDateString(leaf) ? transformDate(leaf) : leaf))) return;
  }
}

/**
 * Replaces strings that differ only in case, surrounding whitespace or Unicode normalization with the simplest of them.
 */
export function* unifyEquivalentStrings(state: ShrinkState): CandidateSearch {
  const groups = Map.groupBy(getDistinctStrings(state), (string) => string.normalize().trim().toLowerCase());
  for (const variants of groups.values()) {
    if (variants.length < 2) continue;
    const [simplest] = variants.toSorted(compareStrings);
    yield mapLeaves(state.best, (leaf) => (variants.includes(leaf as string) ? simplest : leaf));
  }
}
