import * as fc from "fast-check";

export default fc.oneof(fc.ipV4(), fc.ipV4Extended(), fc.ipV6());
