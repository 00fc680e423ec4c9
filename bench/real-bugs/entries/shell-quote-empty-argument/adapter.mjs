import { captureAnswer } from "../../shared/answers.mjs";

export function createSubject(library) {
  return (words) => captureAnswer(() => library.quote(words));
}
