import * as fc from "fast-check";

const joinItems = (item, separator, maxLength = 4) =>
  fc.array(item, { minLength: 1, maxLength }).map((items) => items.join(separator));
const concatenateParts = (...parts) =>
  fc
    .tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part)))
    .map((values) => values.join(""));
const makeOptional = (part) => fc.oneof(fc.constant(""), typeof part === "string" ? fc.constant(part) : part);

const name = fc.constantFrom("a", "b", "foo", "value", "$x", "_y");
const literal = fc.constantFrom(
  "0",
  "1.5",
  "0xff",
  "10n",
  "'text'",
  '"a\\n"',
  "true",
  "null",
  "this",
  "/ab+c/g",
  "/[a-z]\\d/",
);
const key = fc.oneof(name, fc.constantFrom('"key"', "1", "[a]"));
const parameters = fc.constantFrom("()", "(p)", "(p, q = 1)", "(...rest)", "({ p }, [q])");
const operator = fc.constantFrom(
  " + ",
  " - ",
  " * ",
  " / ",
  " % ",
  " ** ",
  " < ",
  " === ",
  " && ",
  " || ",
  " ?? ",
  " & ",
  " in ",
  " instanceof ",
);

const { statement } = fc.letrec((tie) => {
  const expression = tie("expression");
  const block = tie("block");
  return {
    expression: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(name, literal),
      concatenateParts(expression, operator, expression),
      concatenateParts(fc.constantFrom("!", "-", "typeof ", "await ", "new "), expression),
      concatenateParts(name, fc.constantFrom(" = ", " += ", " /= ", " ||= "), expression),
      concatenateParts(expression, " ? ", expression, " : ", expression),
      concatenateParts(expression, fc.constantFrom(".", "?."), name),
      concatenateParts(expression, "(", makeOptional(joinItems(expression, ", ", 2)), ")"),
      concatenateParts("(", expression, ")"),
      concatenateParts("[", joinItems(expression, ", ", 3), "]"),
      concatenateParts("({", joinItems(concatenateParts(key, ": ", expression), ", ", 3), "})"),
      concatenateParts("`text $", "{", expression, "}`"),
      concatenateParts(makeOptional("async "), parameters, " => ", fc.oneof(expression, block)),
    ),
    member: fc.oneof(
      concatenateParts(
        makeOptional("static "),
        fc.constantFrom("", "async ", "*", "get ", "set "),
        key,
        parameters,
        block,
      ),
      concatenateParts(makeOptional("static "), makeOptional("#"), name, " = ", expression, ";"),
    ),
    block: concatenateParts("{", makeOptional(joinItems(tie("statement"), "\n", 2)), "}"),
    statement: fc.oneof(
      { maxDepth: 2 },
      concatenateParts(expression, makeOptional(";")),
      concatenateParts(fc.constantFrom("var ", "let ", "const "), name, " = ", expression, ";"),
      concatenateParts("if (", expression, ") ", block, makeOptional(concatenateParts(" else ", block))),
      concatenateParts(
        fc.constantFrom("while (", "for (const item of ", "for (const key in "),
        expression,
        ") ",
        block,
      ),
      concatenateParts("switch (a) { case ", expression, ": ", tie("statement"), " }"),
      concatenateParts("try ", block, " catch (error) ", block),
      concatenateParts(fc.constantFrom("function ", "async function ", "function* "), name, parameters, block),
      concatenateParts("class A ", makeOptional("extends B "), "{", joinItems(tie("member"), "\n", 3), "}"),
      concatenateParts(fc.constantFrom("return ", "throw ", "export default "), expression, ";"),
      fc.constantFrom('import { m } from "module";', "// comment", "/* comment */"),
    ),
  };
});

export default joinItems(statement, "\n", 3);
