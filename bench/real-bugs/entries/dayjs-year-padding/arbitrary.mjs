import * as fc from "fast-check";

export default fc.record({
  date: fc
    .date({ min: new Date("0000-01-01T00:00:00Z"), max: new Date("9999-12-31T23:59:59Z"), noInvalidDate: true })
    .map((date) => date.toISOString()),
  amount: fc.integer({ min: -100, max: 100 }),
  unit: fc.constantFrom("year", "month", "week", "day", "hour", "minute", "second"),
  template: fc.constantFrom("YYYY-MM-DD", "DD/MM/YY HH:mm:ss", "ddd, MMM D h:mm A", "YYYY-MM-DDTHH:mm:ss.SSSZ"),
});
