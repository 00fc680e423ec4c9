import library from "mustache-partial-indentation-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
