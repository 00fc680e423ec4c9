import * as library from "marked-heading-in-list-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
