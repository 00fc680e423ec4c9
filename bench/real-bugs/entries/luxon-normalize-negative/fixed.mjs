import * as library from "luxon-normalize-negative-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
