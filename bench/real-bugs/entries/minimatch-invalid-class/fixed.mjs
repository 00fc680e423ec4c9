import library from "minimatch-invalid-class-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
