import library from "shell-quote-empty-argument-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
