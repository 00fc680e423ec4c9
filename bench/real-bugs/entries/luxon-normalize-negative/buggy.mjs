import * as library from "luxon-normalize-negative-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
