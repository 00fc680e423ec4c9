import library from "url-parse-empty-host-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
