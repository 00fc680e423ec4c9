import library from "minimatch-invalid-class-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
