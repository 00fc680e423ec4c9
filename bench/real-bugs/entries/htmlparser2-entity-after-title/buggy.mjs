import * as library from "htmlparser2-entity-after-title-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
