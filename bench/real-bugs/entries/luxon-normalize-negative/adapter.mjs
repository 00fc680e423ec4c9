import { captureAnswer } from "../../shared/answers.mjs";

export function createSubject(library) {
  return (units) => captureAnswer(() => library.Duration.fromObject(units).normalize().toObject());
}
