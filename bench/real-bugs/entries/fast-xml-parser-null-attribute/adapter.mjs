import { captureAnswer } from "../../shared/answers.mjs";

export function createSubject(library) {
  return (value) => captureAnswer(() => new library.XMLBuilder({ ignoreAttributes: false }).build(value));
}
