import library from "fast-xml-parser-null-attribute-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
