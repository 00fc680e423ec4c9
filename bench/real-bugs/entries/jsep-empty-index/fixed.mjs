import library from "jsep-empty-index-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
