import library from "ini-duplicate-key-truncated-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
