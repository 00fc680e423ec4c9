import library from "shell-quote-empty-argument-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
