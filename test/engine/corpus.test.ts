import { expect, test } from "vitest";
import { Random } from "../../src/core/random.ts";
import { Corpus } from "../../src/engine/corpus/corpus.ts";

function addCase(corpus, input, feature) {
  corpus.addDiscovery({ input, features: [feature], isGenerated: false });
}

test("an accepted case replaces a smaller rejected one with the same feature", () => {
  const corpus = new Corpus();

  addCase(corpus, "[", { id: 1, isRejected: true });
  addCase(corpus, "[1, 2]", { id: 1 });
  addCase(corpus, "[1", { id: 1, isRejected: true });

  expect(corpus.cases).toEqual(["[1, 2]"]);
});

test("a case at a changed block is selected more often than one elsewhere in its function", () => {
  const corpus = new Corpus();
  addCase(corpus, "a", { id: 1, relevance: "change", distance: 0 });
  addCase(corpus, "b", { id: 2, relevance: "change", distance: 1 });

  const { a, b } = Object.groupBy(corpus.selectParents(100, new Random(1)), ({ input }) => input);

  expect(a.length).toBeGreaterThan(3 * b.length);
});
