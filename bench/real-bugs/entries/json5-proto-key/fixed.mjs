import library from "json5-proto-key-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
