import library from "deepmerge-falsy-target-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
