import library from "yocto-queue-drain-undefined-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
