import library from "json5-proto-key-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
