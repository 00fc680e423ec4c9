/** Describes a value that JavaScript code threw, and derives the evidence that identifies its bug. */
import { BoundedCache } from "./cache.ts";
import { getErrorMessage } from "./errors.ts";
import { getMessageTemplate } from "./message-template.ts";
import { redactSecrets } from "./secrets.ts";
import { parseFrames, removeRecursion, type StackFrame } from "./stack-frames.ts";
import type { ErrorInfo, Threw } from "./verdict.ts";

/** The placeholder for a frame in `eval` or `new Function` code, whose names and line numbers vary with its source. */
export const GENERATED_CODE = "generated code";
/** The maximum number of frames in a cause. Four frames include the caller of nested assertion helpers. */
const EVIDENCE_FRAMES_MAX = 4;
/**
 * The error classes that the runtime throws for a programming error. `SyntaxError` and `URIError` are excluded, because
 * a parser such as `JSON.parse` uses them to reject its input.
 */
const RUNTIME_ERROR_CLASSES = new Set(["TypeError", "RangeError", "ReferenceError"]);
/** The messages of the errors that V8 raises for an operator or a statement, where no built-in function has a frame. */
const RUNTIME_MESSAGE = new RegExp(
  [
    "^Cannot (?:read|set) properties of",
    "^Cannot (?:read|write) private member",
    "^Cannot (?:destructure|create property|assign to read only|add property|delete property|set property)",
    "^Cannot (?:use 'in' operator|mix BigInt|convert|access(?= ')|define property)",
    "is not (?:a function|a constructor|(?:async )?iterable|defined$)",
    "^(?:Assignment to constant variable|Class constructor|Right-hand side of|Must call super constructor)",
    "^(?:Invalid (?:array|string) length|Division by zero|Maximum BigInt size|Exponent must be|BigInts have no)",
    "^(?:Spread syntax requires|Iterator (?:result|value)|Found non-callable|Receiver must be an instance)",
  ].join("|"),
);

interface TraceEvidence {
  readonly frames: readonly StackFrame[];
  /** The subject's innermost frames, each as its function name and source text. */
  readonly callPath: readonly string[];
  /** The words of the string literals in the frames' source text. */
  readonly literalWords: ReadonlySet<string>;
}

const traceCache = new BoundedCache<TraceEvidence>(1000);

export function isStackOverflow(message: string): boolean {
  return message === "Maximum call stack size exceeded";
}

/**
 * Returns the result of `getProperty` if it is a string, or undefined if it is not or if a getter or a proxy throws.
 */
function readString(getProperty: () => unknown): string | undefined {
  try {
    const value = getProperty();
    return typeof value === "string" ? value : undefined;
  } catch {
    return undefined;
  }
}

function analyzeTrace(trace: string): TraceEvidence {
  const frames = parseFrames(trace);
  const codeFrames = frames.filter(({ origin }) => origin !== "runtime");
  if (codeFrames[0]?.origin === "generated") return { frames, callPath: [GENERATED_CODE], literalWords: new Set() };
  const subjectFrames = removeRecursion(codeFrames.filter(({ origin }) => origin === "subject"));
  const evidenceFrames = subjectFrames.slice(0, EVIDENCE_FRAMES_MAX);
  const callPath = evidenceFrames.map(({ name, sourceText }) => `${name || "anonymous"} { ${sourceText} }`);
  const literals = evidenceFrames.flatMap(({ sourceText }) => sourceText.match(/(["'`]).*?(?:\1|$)/g) ?? []);
  const literalWords = literals.flatMap((literal) =>
    getMessageTemplate(literal.replace(/\$\{.*?\}|^.|.$/g, " ")).split(" "),
  );
  return { frames, callPath: callPath.map((frame) => redactSecrets(frame)), literalWords: new Set(literalWords) };
}

/** Computes each property lazily, because most errors are expected and their properties are never read. */
class ThrownErrorInfo implements ErrorInfo {
  readonly #thrown: Partial<NodeJS.ErrnoException> | undefined;
  readonly #request: unknown;
  #cause: string | undefined;
  #evidence: TraceEvidence | undefined;

  constructor(thrown: unknown, request: unknown) {
    this.#thrown = thrown as Error;
    this.#request = request;
  }

  get message(): string {
    return getErrorMessage(this.#thrown);
  }

  /** The error's class name. A subclass may not set `name`, and a minified class has no meaningful constructor name. */
  get className(): string | undefined {
    if (typeof this.#thrown !== "object") return undefined;
    const name = readString(() => this.#thrown?.name);
    if (name !== "Error") return name;
    return readString(() => this.#thrown?.constructor?.name) || name;
  }

  get stack(): string | undefined {
    const { frames } = this.#getEvidence();
    const subjectEnd = frames.findLastIndex(({ origin }) => origin !== "runtime") + 1;
    const descriptions = frames.slice(0, subjectEnd).map(({ description }) => description);
    return redactSecrets(descriptions.join("\n")) || undefined;
  }

  get isProgrammingError(): boolean {
    const { className = "", message } = this;
    if (!RUNTIME_ERROR_CLASSES.has(className)) return false;
    if (isStackOverflow(message)) return true;
    const [topFrame] = this.#getEvidence().frames;
    if (topFrame?.origin === "runtime") return readString(() => this.#thrown?.code) !== "ERR_INVALID_URL";
    return RUNTIME_MESSAGE.test(message) && !topFrame?.sourceText.includes(`${className}(`);
  }

  /** The class, the message template and the subject's frames. It contains no value, path or line number. */
  get cause(): string {
    this.#cause ??= this.#computeCause(EVIDENCE_FRAMES_MAX);
    return this.#cause;
  }

  get topFrameCause(): string {
    return this.#computeCause(1);
  }

  #computeCause(frameCount: number): string {
    const { className = `a thrown ${typeof this.#thrown}`, message } = this;
    // A stack overflow is not identified by its frames, because the frame in which it occurs is arbitrary.
    if (isStackOverflow(message)) return "stack overflow";
    const callPath = this.#getEvidence().callPath.slice(0, frameCount).join(" < ");
    const template = this.#getTemplate(message);
    return `${className}${template && `: ${template}`}${callPath && ` in ${callPath}`}`;
  }

  #getTemplate(message: string): string {
    const { frames, literalWords } = this.#getEvidence();
    // An error from a built-in function is identified by the function's name, because its message varies with the
    // argument. `JSON.parse` has dozens of messages for one bug.
    if (frames[0]?.origin === "runtime" && frames[0].name) return `from ${frames[0].name}`;
    const runtimePhrase = this.isProgrammingError && RUNTIME_MESSAGE.exec(message)?.[0];
    if (runtimePhrase) return runtimePhrase;
    const words = getMessageTemplate(message, this.#request).split(" ");
    // If the source contains the message as a literal, only its words are retained: the others are values from the
    // case.
    const sourceWords = words.filter((word) => literalWords.has(word));
    return (sourceWords.length > 0 ? sourceWords : words).join(" ");
  }

  #getEvidence(): TraceEvidence {
    if (!this.#evidence) {
      const stack = readString(() => this.#thrown?.stack) ?? "";
      // The message precedes the frames, and may contain lines that resemble them.
      const message = readString(() => this.#thrown?.message) ?? "";
      const messageEnd =
        message.includes("\n") && stack.includes(message) ? stack.indexOf(message) + message.length : 0;
      const trace = stack.slice(stack.indexOf("\n", messageEnd) + 1);
      this.#evidence = traceCache.getOrCompute(trace, () => analyzeTrace(trace));
    }
    return this.#evidence;
  }
}

/** Converts `thrown` to a call result. The strings in `request` are removed from the message template. */
export function fromThrown(thrown: unknown, request?: unknown): Threw {
  return { status: "threw", error: new ThrownErrorInfo(thrown, request) };
}
