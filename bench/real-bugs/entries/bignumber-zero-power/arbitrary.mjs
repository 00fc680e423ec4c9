import * as fc from "fast-check";

const decimal = fc.stringMatching(/^-?[0-9]{1,20}(\.[0-9]{1,20})?(e[+-]?[0-9]{1,2})?$/);

export default fc.record({
  method: fc.constantFrom("plus", "minus", "times", "div", "mod", "pow"),
  left: decimal,
  right: decimal,
});
