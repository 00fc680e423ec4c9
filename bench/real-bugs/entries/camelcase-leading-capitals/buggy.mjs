import library from "camelcase-leading-capitals-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
