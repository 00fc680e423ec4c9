import { expect, test } from "vitest";
import { shrink } from "../../src/shrink.ts";

function isExpressionWithShift(text) {
  try {
    new Function(`return (${text})`);
    return /\w>>>\w/.test(text);
  } catch {
    return false;
  }
}

test("source text is shrunk by removing groups and runs of tokens", async () => {
  const { smallest } = await shrink("({key:[first(function(){return{second:[left>>>right]}})]})", (text) =>
    isExpressionWithShift(text) ? "shift" : undefined,
  );

  expect(smallest).toBe("a>>>a");
});
