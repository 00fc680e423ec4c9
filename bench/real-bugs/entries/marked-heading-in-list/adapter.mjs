import { captureAnswer } from "../../shared/answers.mjs";

export function createSubject(library) {
  return (text) => captureAnswer(() => library.marked(text, { mangle: false }));
}
