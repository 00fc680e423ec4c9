import { runOperations } from "../../shared/answers.mjs";

export function createSubject(library) {
  return (operations) => {
    const queue = new library();
    return runOperations(
      operations,
      ({ op, value }) => (op === "drain" ? [...queue.drain()] : queue[op](value)),
      () => [...queue],
    );
  };
}
