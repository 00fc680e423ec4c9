import library from "yocto-queue-drain-undefined-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
