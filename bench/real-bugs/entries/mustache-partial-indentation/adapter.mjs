import { captureAnswer } from "../../shared/answers.mjs";

const VIEW = { name: "<Ann>", items: [1, 2] };
const PARTIALS = { row: "a\nb\n" };

export function createSubject(library) {
  return (text) =>
    captureAnswer(() => {
      library.clearCache();
      return library.render(text, VIEW, PARTIALS);
    });
}
