import library from "minimist-dash-value-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
