import { captureAnswer } from "../../shared/answers.mjs";

export function createSubject(library) {
  return ({ schema, data }) =>
    captureAnswer(() =>
      new library.default({ strict: false, meta: false, validateSchema: false }).validate(schema, data),
    );
}
