import * as fc from "fast-check";

const amount = fc.integer({ min: -1000, max: 1000 });

export default fc.record({ days: amount, hours: amount, minutes: amount, seconds: amount }, { requiredKeys: [] });
