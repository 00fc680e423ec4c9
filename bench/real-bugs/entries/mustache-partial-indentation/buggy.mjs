import library from "mustache-partial-indentation-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
