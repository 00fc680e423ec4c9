export interface Paragraph {
  /** @maxLength 60 */
  text: string;
  /** Prefix of the first line. Later lines are indented to its width. */
  bullet?: "-" | "1." | "10.";
}

export interface WrapOptions {
  /** Code points per line, excluding the bullet. @asType integer @minimum 4 @maximum 30 */
  width: number;
  align: "left" | "center" | "right";
  /** @asType integer @minimum 1 @maximum 6 */
  maxLines?: number;
}

function countCodePoints(text: string): number {
  return [...text].length;
}

function splitWord(word: string, width: number): string[] {
  const codePoints = [...word];
  const chunks: string[] = [];
  for (let offset = 0; offset < codePoints.length; offset += width) {
    chunks.push(codePoints.slice(offset, offset + width).join(""));
  }
  return chunks;
}

function fillLines(text: string, width: number): string[] {
  const lines: string[] = [];
  let currentLine = "";
  for (const chunk of text.split(/\s+/).flatMap((word) => splitWord(word, width))) {
    const candidate = currentLine === "" ? chunk : `${currentLine} ${chunk}`;
    if (countCodePoints(candidate) <= width) {
      currentLine = candidate;
    } else {
      lines.push(currentLine);
      currentLine = chunk;
    }
  }
  if (currentLine !== "") lines.push(currentLine);
  return lines;
}

function alignLine(line: string, options: WrapOptions): string {
  if (options.align === "left") return line;
  const padding = options.width - countCodePoints(line);
  return " ".repeat(options.align === "right" ? padding : Math.floor(padding / 2)) + line;
}

/** Wraps `paragraph` to `options.width`. Lines after `options.maxLines` are replaced by one ellipsis line. */
export function wrapParagraph(paragraph: Paragraph, options: WrapOptions): string {
  let lines = fillLines(paragraph.text, options.width);
  const maxLines = options.maxLines ?? Infinity;
  if (lines.length > maxLines) lines = [...lines.slice(0, maxLines), "..."];
  const prefix = paragraph.bullet ? `${paragraph.bullet} ` : "";
  const indent = " ".repeat(prefix.length);
  return lines.map((line, index) => (index === 0 ? prefix : indent) + alignLine(line, options)).join("\n");
}
