import { formatJson } from "../core/json-text.ts";
import { escapeUnsafeCharacters } from "../report/text.ts";

const CHUNK_LENGTH = 1 << 16;

/** Writes `text` to stdout. Rejects if the pipe is closed, which terminates a command that only prints. */
function writeStdout(text: string): Promise<void> {
  return new Promise((resolve, reject) => process.stdout.write(text, (error) => (error ? reject(error) : resolve())));
}

/**
 * Writes `lines` in large chunks and respects backpressure. If the iterator throws, the preceding lines are still
 * written.
 */
export async function printLines(lines: Iterable<string>): Promise<void> {
  let chunk = "";
  try {
    for (const line of lines) {
      chunk += `${line}\n`;
      if (chunk.length < CHUNK_LENGTH) continue;
      const pendingWrite = writeStdout(chunk);
      chunk = "";
      await pendingWrite;
    }
  } finally {
    if (chunk !== "") await writeStdout(chunk);
  }
}

export function printJson(value: unknown): void {
  // Escaping does not change the JSON value, because unsafe characters occur only inside strings.
  console.log(escapeUnsafeCharacters(formatJson(value)));
}
