import library from "camelcase-leading-capitals-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
