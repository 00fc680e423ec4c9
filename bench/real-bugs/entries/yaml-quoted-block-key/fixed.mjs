import library from "yaml-quoted-block-key-fixed";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
