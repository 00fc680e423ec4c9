import * as library from "htmlparser2-entity-after-title-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
