import library from "strip-json-comments-unicode-space-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
