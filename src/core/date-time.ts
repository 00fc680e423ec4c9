/** RFC 3339 dates and times. */

export const DAY_MS = 86_400_000;

const DATE_TIME_PATTERN = /^(\d{4}-\d\d-\d\d)?(?:(?:^|(?!^)T)(\d\d:\d\d:\d\d(?:\.\d+)?)(?:Z|([+-])(\d\d):(\d\d)))?$/;

/** A date, a time or both. */
export interface DateTime {
  readonly date: string | undefined;
  /** The time of day, without the UTC offset. */
  readonly time: string | undefined;
  readonly offsetMinutes: number;
}

/** Checks only the syntax of `text`: the date need not exist in the calendar. */
export function parseDateTime(text: string): DateTime | undefined {
  const [matched, date, time, sign = "+", hours = 0, minutes = 0] = DATE_TIME_PATTERN.exec(text) ?? [];
  if (!matched) return undefined;
  return { date, time, offsetMinutes: Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) };
}
