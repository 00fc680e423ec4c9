export interface Booking {
  /** @asType integer @minimum 6 @maximum 20 */
  startHour: number;
  /** @asType integer @minimum 1 @maximum 4 */
  durationHours: number;
  status: "confirmed" | "tentative" | "cancelled";
}

export interface Room {
  /** @asType integer @minimum 2 @maximum 30 */
  capacity: number;
  hasProjector: boolean;
  /** @maxItems 5 */
  bookings: Booking[];
}

export interface BookingRequest {
  /** @asType integer @minimum 6 @maximum 20 */
  startHour: number;
  /** @asType integer @minimum 1 @maximum 4 */
  durationHours: number;
  /** @asType integer @minimum 1 @maximum 20 */
  attendeeCount: number;
  needsProjector?: boolean;
  isPriority?: boolean;
}

const OPENING_HOUR = 8;
const CLOSING_HOUR = 20;

function hasConflict(bookings: Booking[], request: BookingRequest): boolean {
  const endHour = request.startHour + request.durationHours;
  for (const booking of bookings) {
    if (booking.status === "cancelled") continue;
    if (booking.status === "tentative" && request.isPriority) continue;
    const bookingEndHour = booking.startHour + booking.durationHours;
    if (request.startHour < bookingEndHour && booking.startHour < endHour) return true;
  }
  return false;
}

/** Returns whether `room` can accept `request`. A priority request overrides tentative bookings. */
export function canBookRoom(room: Room, request: BookingRequest): boolean {
  if (request.startHour < OPENING_HOUR) return false;
  if (request.startHour + request.durationHours > CLOSING_HOUR) return false;
  if (request.attendeeCount > room.capacity) return false;
  if (request.needsProjector && !room.hasProjector) return false;
  return !hasConflict(room.bookings, request);
}
