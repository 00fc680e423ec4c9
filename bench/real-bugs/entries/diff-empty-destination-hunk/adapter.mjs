import { captureAnswer } from "../../shared/answers.mjs";

export function createSubject(library) {
  // strict rejects hunks whose line counts disagree with their header.
  return ({ source, patch }) =>
    captureAnswer(() => library.applyPatch(source, library.parsePatch(patch, { strict: true })));
}
