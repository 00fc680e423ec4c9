import * as fc from "fast-check";
import { createJsonObject, jsonScalar } from "../../shared/arbitraries.mjs";

export default createJsonObject(fc.constantFrom("a", "b", "@_id", "#text", "?xml"), jsonScalar);
