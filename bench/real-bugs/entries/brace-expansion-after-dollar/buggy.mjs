import library from "brace-expansion-after-dollar-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
