import { captureAnswer } from "../../shared/answers.mjs";

export function createSubject(library) {
  return (text) =>
    captureAnswer(() => {
      const events = [];
      new library.Parser({
        onopentag: (name, attributes) => events.push(["open", name, attributes]),
        onclosetag: (name) => events.push(["close", name]),
        ontext: (data) => events.push(["text", data]),
        oncomment: (data) => events.push(["comment", data]),
      }).end(text);
      return events;
    });
}
