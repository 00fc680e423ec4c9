import library from "ms-negative-decimal-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
