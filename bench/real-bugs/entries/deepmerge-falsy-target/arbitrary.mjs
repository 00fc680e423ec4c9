import * as fc from "fast-check";
import { createJsonObject, jsonScalar } from "../../shared/arbitraries.mjs";

const object = createJsonObject(fc.constantFrom("a", "b", "c"), jsonScalar);

export default fc.record({ target: object, source: object });
