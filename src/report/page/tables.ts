/** Tables of counts, with a stacked bar in each row. */
import { formatInteger } from "../text.ts";
import { html, type Markup } from "./markup.ts";

export type BarSegment = readonly [tone: string, count: number];

export function renderBar(segments: readonly BarSegment[], total: number): Markup {
  const elements = segments
    .filter(([, count]) => count > 0)
    .map(
      ([className, count]) => html`<i class="${className}" style="width:${((100 * count) / total).toFixed(2)}%"></i>`,
    );
  return html`<td class="bar"><div aria-hidden="true">${elements}</div></td>`;
}

export function renderBarRow(name: Markup | string, segments: readonly BarSegment[], total: number): Markup {
  const cells = segments.map(([, count]) => html`<td class="${count === 0 && "zero"}">${formatInteger(count)}</td>`);
  return html`<tr><th scope="row">${name}</th>${cells}${renderBar(segments, total)}</tr>`;
}

export function renderBarTable(
  firstHeader: string,
  columns: readonly (readonly [string, string])[],
  rows: readonly Markup[],
): Markup {
  const headers = columns.map(
    ([className, label]) => html`<th scope="col"><i class="key ${className}"></i>${label}</th>`,
  );
  return html`<table><thead><tr><th scope="col">${firstHeader}</th>${headers}<td class="bar"></td></tr></thead>
<tbody>${rows}</tbody></table>`;
}
