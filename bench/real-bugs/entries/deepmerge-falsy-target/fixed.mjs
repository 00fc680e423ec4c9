import library from "deepmerge-falsy-target-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
