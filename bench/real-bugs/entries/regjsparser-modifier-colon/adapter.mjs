import { captureAnswer } from "../../shared/answers.mjs";

export function createSubject(library) {
  return (text) =>
    captureAnswer(() => library.parse(text, "", { lookbehind: true, namedGroups: true, modifiers: true }));
}
