import library from "brace-expansion-after-dollar-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
