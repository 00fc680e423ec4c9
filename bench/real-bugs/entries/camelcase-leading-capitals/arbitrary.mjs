import * as fc from "fast-check";
import { joinItems } from "../../shared/arbitraries.mjs";

export default joinItems(fc.oneof(fc.stringMatching(/^[A-Za-z0-9]{1,6}$/), fc.constantFrom("-", "_", ".", " ")), "", 6);
