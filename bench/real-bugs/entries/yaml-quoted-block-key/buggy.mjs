import library from "yaml-quoted-block-key-buggy";
import { createSubject } from "./adapter.mjs";

export default createSubject(library);
