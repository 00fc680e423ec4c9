import library from "ini-duplicate-key-truncated-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
