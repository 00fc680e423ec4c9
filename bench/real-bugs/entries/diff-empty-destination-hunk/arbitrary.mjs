import * as fc from "fast-check";

const lines = fc.array(fc.oneof(fc.constantFrom("a", "b", ""), fc.string()), { maxLength: 4 });
const formatLines = (prefix, values) => values.map((value) => `${prefix + value}\n`).join("");
// In the unified format an empty range starts at the line before it.
const formatRange = (index, count) => `${count === 0 ? index : index + 1},${count}`;

export default fc
  .record({
    prefix: lines,
    before: lines,
    removed: lines,
    added: lines,
    after: lines,
    suffix: lines,
    header: fc.constantFrom("", "--- a.txt\n+++ b.txt\n"),
  })
  .map(({ prefix, before, removed, added, after, suffix, header }) => {
    const contextCount = before.length + after.length;
    const oldRange = formatRange(prefix.length, contextCount + removed.length);
    const newRange = formatRange(prefix.length, contextCount + added.length);
    const body =
      formatLines(" ", before) + formatLines("-", removed) + formatLines("+", added) + formatLines(" ", after);
    return {
      source: formatLines("", [...prefix, ...before, ...removed, ...after, ...suffix]),
      patch: `${header}@@ -${oldRange} +${newRange} @@\n${body}`,
    };
  });
