import { captureAnswer } from "../../shared/answers.mjs";

export function createSubject(library) {
  return ({ target, source }) =>
    captureAnswer(() => library(target, source, { customMerge: () => (left, right) => [left, right] }));
}
