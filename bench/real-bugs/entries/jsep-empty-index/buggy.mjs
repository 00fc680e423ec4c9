import library from "jsep-empty-index-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
