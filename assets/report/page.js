const entries = [...document.querySelectorAll(".entry")];

document.querySelector("input")?.addEventListener("input", ({ target }) => {
  const searchTerms = target.value.toLowerCase().split(/\s+/);
  for (const entry of entries) {
    const text = entry.textContent.toLowerCase();
    entry.hidden = !searchTerms.every((term) => text.includes(term));
  }
  for (const group of document.querySelectorAll(".group")) {
    const totalCount = group.querySelectorAll(".entry").length;
    const visibleCount = totalCount - group.querySelectorAll(".entry[hidden]").length;
    const formattedCounts = (visibleCount < totalCount ? [visibleCount, totalCount] : [totalCount]).map((count) =>
      count.toLocaleString("en"),
    );
    group.querySelector("h2 small").textContent = formattedCounts.join(" of ");
  }
});

document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".command button")) return;
  const code = target.previousElementSibling;
  // `navigator.clipboard` is undefined over plain HTTP, so select the text as a fallback.
  getSelection().selectAllChildren(code);
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(code.textContent);
  target.textContent = "Copied";
  setTimeout(() => target.replaceChildren("Copy"), 1500);
});

function openLinkedEntry() {
  entries.find(({ id }) => `#${id}` === location.hash)?.setAttribute("open", "");
}
addEventListener("hashchange", openLinkedEntry);
openLinkedEntry();
