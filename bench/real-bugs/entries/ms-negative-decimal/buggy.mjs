import library from "ms-negative-decimal-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
