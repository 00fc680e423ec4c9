import { rates } from "./rates.mjs";

rates.taxPercent /= 100; // Bug: wrong unit, and it mutates the shared object.
export default ({ qty, cents }) => qty * cents * rates.taxPercent;
