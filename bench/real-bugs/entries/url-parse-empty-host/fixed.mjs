import library from "url-parse-empty-host-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
