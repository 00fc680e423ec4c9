import * as fc from "fast-check";
import { createJsonObject } from "../../shared/arbitraries.mjs";

export default createJsonObject(
  fc.string(),
  fc.oneof(fc.boolean(), fc.integer(), fc.double({ noNaN: true, noDefaultInfinity: true }), fc.string()),
);
