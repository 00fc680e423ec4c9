import { captureAnswer } from "../../shared/answers.mjs";

const replaceBigInt = (_key, value) => (typeof value === "bigint" ? String(value) : value);

export function createSubject(library) {
  return (text) =>
    captureAnswer(() =>
      JSON.parse(JSON.stringify(library.parse(text, { ecmaVersion: "latest", sourceType: "module" }), replaceBigInt)),
    );
}
