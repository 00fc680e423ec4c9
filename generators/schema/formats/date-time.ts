/**
 * Generates dates and times that uniform sampling misses: calendar boundaries, and values derived from earlier ones.
 */
import { DAY_MS, type DateTime, parseDateTime } from "../../../src/core/date-time.ts";
import type { Random } from "../../../src/core/random.ts";

const [SECOND_MS, MINUTE_MS, HOUR_MS] = [1000, 60_000, 3_600_000];
/** The range of years that every validator and library accepts. */
const [MIN_TIMESTAMP_MS, MAX_TIMESTAMP_MS] = [Date.UTC(1000, 0, 2), Date.UTC(9999, 11, 30)];
const YEARS = [1900, 1969, 1970, 1999, 2000, 2020, 2021, 2023, 2024, 2024, 2025, 2026, 2038, 2100];
/** January and March have a higher weight, because they follow the end of a year and the end of February. */
const MONTHS = [0, 0, 0, 2, 2, 1, 3, 4, 5, 6, 7, 8, 9, 10, 11];
const TIMES_OF_DAY_MS = [0, 0, DAY_MS - SECOND_MS, DAY_MS - 1, 12 * HOUR_MS];
const OFFSETS_MINUTES = [0, 0, 0, 60, 120, -300, -480, 330, -210, 345, 840, -720];
const UNIT_COUNTS = [0, 1, 1, 1, 2, 7, 15, 24, 28, 30, 31, 60, 365, 366];

const YEAR_SHIFT_PROBABILITY = 0.2;

interface DateTimeFormat {
  readonly unitsMs: readonly number[];
  /** Builds the value from the date and time components of an ISO 8601 string. */
  formatValue(date: string, time: string): string;
}

const DATE_TIME_FORMATS: Readonly<Record<string, DateTimeFormat>> = {
  date: { unitsMs: [DAY_MS], formatValue: (date) => date },
  time: { unitsMs: [SECOND_MS, MINUTE_MS, HOUR_MS], formatValue: (_, time) => time },
  "date-time": {
    unitsMs: [1, SECOND_MS, MINUTE_MS, MINUTE_MS, HOUR_MS, DAY_MS],
    formatValue: (date, time) => `${date}T${time}`,
  },
};

function parseDateOrMonth(input: string): DateTime | undefined {
  return input === "" ? undefined : parseDateTime(/^\d{4}-\d\d$/.test(input) ? `${input}-01` : input);
}

/** Returns an offset in years, usually negative and at most 100 in magnitude. */
function pickYearOffset(random: Random): number {
  return random.nextBoolean(0.4) ? random.pickItem([-1, 1, -4, 4]) : -random.nextIntBetween(1, 100);
}

export class DateTimeGenerator {
  private readonly format: DateTimeFormat;

  private constructor(format: DateTimeFormat) {
    this.format = format;
  }

  static fromFormat(formatName: string): DateTimeGenerator | undefined {
    return Object.hasOwn(DATE_TIME_FORMATS, formatName)
      ? new DateTimeGenerator(DATE_TIME_FORMATS[formatName])
      : undefined;
  }

  /** Returns a value within a few days of a month boundary, at a round time of day. */
  generateCalendarBoundary(random: Random): string | undefined {
    const dayMs = Date.UTC(
      random.pickItem(YEARS),
      random.pickItem(MONTHS),
      random.nextBoolean(0.5) ? 0 : random.nextIntBetween(-2, 3),
    );
    const timeOfDayMs = random.nextBoolean(0.4)
      ? random.pickItem(TIMES_OF_DAY_MS)
      : random.nextIntBelow(48) * 30 * MINUTE_MS;
    const offset = random.pickItem(OFFSETS_MINUTES);
    return this.formatTimestamp(dayMs + timeOfDayMs - offset * MINUTE_MS, offset);
  }

  /**
   * Shifts the first of `candidates` that parses as a month, date or time by a number of units, and occasionally
   * changes its time zone or year. `amount` is a number from the same case, which may be used as the unit count.
   */
  deriveDateTime(candidates: readonly string[], amount: number | undefined, random: Random): string | undefined {
    const parsed = parseDateOrMonth(candidates.find(parseDateOrMonth) ?? "");
    if (!parsed) return undefined;
    const { date = "2000-01-01", time = "00:00:00", offsetMinutes: offset } = parsed;
    const unitCount = amount !== undefined && random.nextBoolean(0.5) ? amount : random.pickItem(UNIT_COUNTS);
    const shiftMs = Math.round(unitCount * random.pickItem(this.format.unitsMs)) * (random.nextBoolean(0.75) ? 1 : -1);
    const local = new Date(`${date}T${time}Z`);
    if (random.nextBoolean(YEAR_SHIFT_PROBABILITY))
      local.setUTCFullYear(local.getUTCFullYear() + pickYearOffset(random));
    const timestampMs = local.getTime() - offset * MINUTE_MS + shiftMs;
    return this.formatTimestamp(timestampMs, random.nextBoolean(0.8) ? offset : random.pickItem(OFFSETS_MINUTES));
  }

  private formatTimestamp(timestampMs: number, offset: number): string | undefined {
    if (!(timestampMs >= MIN_TIMESTAMP_MS && timestampMs <= MAX_TIMESTAMP_MS)) return undefined;
    const local = new Date(timestampMs + offset * MINUTE_MS).toISOString();
    const [hours, minutes] = [Math.floor(Math.abs(offset) / 60), Math.abs(offset) % 60].map(padTwoDigits);
    const zone = offset === 0 ? "Z" : `${offset < 0 ? "-" : "+"}${hours}:${minutes}`;
    return this.format.formatValue(local.slice(0, 10), local.slice(11, timestampMs % SECOND_MS === 0 ? 19 : 23) + zone);
  }
}

function padTwoDigits(value: number): string {
  return String(value).padStart(2, "0");
}
