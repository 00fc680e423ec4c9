import library from "regjsparser-modifier-colon-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
