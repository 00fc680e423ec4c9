import { captureAnswer } from "../../shared/answers.mjs";

/** Both versions exhaust memory on a long sequence, a step of 0 or many groups. */
const isSmall = (text) => !/\d{3}|\.\.-?0/.test(text) && text.split(/[{,]/).length <= 9 && text.split("..").length <= 3;

export function createSubject(library) {
  return (text) => captureAnswer(() => (isSmall(text) ? library(text) : null));
}
