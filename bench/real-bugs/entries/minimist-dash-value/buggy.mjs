import library from "minimist-dash-value-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
