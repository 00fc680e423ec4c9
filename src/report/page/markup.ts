/** HTML templates that escape every interpolated string. Only the `html` tag produces markup. */
import { escapeUnsafeCharacters } from "../text.ts";

export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

type Interpolation = Markup | string | number | false | undefined | readonly Interpolation[];

function renderInterpolation(value: Interpolation): string {
  if (value instanceof Markup) return value.source;
  if (value === false || value === undefined) return "";
  if (typeof value === "object") return value.map(renderInterpolation).join("");
  return escapeUnsafeCharacters(String(value)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function html(strings: TemplateStringsArray, ...values: readonly Interpolation[]): Markup {
  return new Markup(strings.map((string, index) => string + renderInterpolation(values[index])).join(""));
}
