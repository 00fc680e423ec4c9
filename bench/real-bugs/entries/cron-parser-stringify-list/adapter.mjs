import { captureAnswer } from "../../shared/answers.mjs";

export function createSubject(library) {
  return (text) =>
    captureAnswer(() => {
      const expression = library.parseExpression(text, { currentDate: "2020-01-01T00:00:00Z", utc: true });
      return { fields: expression.fields, text: expression.stringify(true) };
    });
}
