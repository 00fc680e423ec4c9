import * as fc from "fast-check";

export default fc.array(
  fc.oneof(
    fc.record({ op: fc.constant("enqueue"), value: fc.integer() }, { requiredKeys: ["op"] }),
    fc.record({ op: fc.constantFrom("dequeue", "peek", "clear", "drain") }),
  ),
  { maxLength: 100, size: "max" },
);
