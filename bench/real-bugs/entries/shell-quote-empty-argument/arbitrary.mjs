import * as fc from "fast-check";

export default fc.array(fc.string());
