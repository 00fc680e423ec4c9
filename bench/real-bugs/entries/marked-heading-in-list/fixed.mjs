import * as library from "marked-heading-in-list-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
