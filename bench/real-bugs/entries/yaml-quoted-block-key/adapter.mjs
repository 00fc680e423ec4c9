import { captureAnswer } from "../../shared/answers.mjs";

export function createSubject(library) {
  return (value) => captureAnswer(() => library.stringify(value));
}
