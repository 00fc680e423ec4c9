export interface ParkingSession {
  vehicle: "motorcycle" | "car" | "van";
  /** Zero is Monday. @asType integer @minimum 0 @maximum 6 */
  entryWeekday: number;
  /** @asType integer @minimum 0 @maximum 23 */
  entryHour: number;
  /** @asType integer @minimum 0 @maximum 2000 */
  durationMinutes: number;
}

export interface Driver {
  isResident: boolean;
  /** @asType integer @minimum 0 @maximum 1000 */
  voucherCents?: number;
}

const HOURLY_CENTS = { motorcycle: 100, car: 250, van: 400 };
const NIGHT_HOURLY_CENTS = 50;
const DAILY_CAP_CENTS = 3000;
const GRACE_MINUTES = 15;
const SUNDAY = 6;

function computeGrossCents(session: ParkingSession): number {
  const hourCount = Math.ceil(session.durationMinutes / 60);
  let weekday = session.entryWeekday;
  let totalCents = 0;
  let dayCents = 0;
  for (let offset = 0; offset < hourCount; offset++) {
    const hour = (session.entryHour + offset) % 24;
    if (hour === 0 && offset > 0) {
      totalCents += Math.min(dayCents, DAILY_CAP_CENTS);
      dayCents = 0;
      weekday = (weekday + 1) % 7;
    }
    const isNightRate = hour < 6 || hour >= 22 || weekday === SUNDAY;
    dayCents += isNightRate ? NIGHT_HOURLY_CENTS : HOURLY_CENTS[session.vehicle];
  }
  return totalCents + Math.min(dayCents, DAILY_CAP_CENTS);
}

/** Computes the fee in cents for each started hour, capped per calendar day. The voucher applies last. */
export function computeParkingFee(session: ParkingSession, driver: Driver): number {
  if (session.durationMinutes <= GRACE_MINUTES) return 0;
  const grossCents = computeGrossCents(session);
  const payablePercent = driver.isResident ? 80 : 100;
  const voucherCents = driver.voucherCents ?? 0;
  const netCents = Math.round((grossCents * payablePercent) / 100) - voucherCents;
  return Math.max(0, netCents);
}
