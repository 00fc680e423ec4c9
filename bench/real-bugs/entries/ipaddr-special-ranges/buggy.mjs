import library from "ipaddr-special-ranges-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
