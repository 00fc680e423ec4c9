import library from "regjsparser-modifier-colon-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
