import library from "strip-json-comments-unicode-space-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
