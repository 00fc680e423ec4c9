import library from "ipaddr-special-ranges-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
