import library from "fast-xml-parser-null-attribute-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
