/** The output of a request sequence: its transcript for the oracle, and a short, redacted form for reports. */
import type { ApiDocument } from "../../../oracles/openapi/document.ts";
import { type Evaluation, evaluateTranscript } from "../../../oracles/openapi/oracle.ts";
import type { Exchange, Transcript } from "../../../oracles/openapi/transcript.ts";
import { isArray, isObject, type Json } from "../../core/json.ts";
import { isCredentialName, SECRET_MASK } from "../../core/secrets.ts";
import type { ServiceClient } from "../../executors/service-client.ts";

const TEXT_LENGTH_MAX = 2000;
/** The minimum length of a secret. A shorter value of a field such as `key` is assumed to be a name. */
const ISSUED_SECRET_LENGTH_MIN = 16;

/** Masks the credentials that the service has issued, such as the token of a new session. */
function maskIssuedSecrets(value: Json, key = ""): Json {
  if (typeof value === "string")
    return value.length >= ISSUED_SECRET_LENGTH_MIN && isCredentialName(key) ? SECRET_MASK : value;
  if (isArray(value)) return value.map((item) => maskIssuedSecrets(item, key));
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([name, child]) => [name, maskIssuedSecrets(child, name)]))
    : value;
}

function summarizeResponse({ response }: Exchange, { endpoint }: ServiceClient): Json {
  const { status, text, body } = response;
  if (body !== undefined) return { status, body: maskIssuedSecrets(endpoint.secrets.redactOutput(body, "")) };
  return text ? { status, text: endpoint.secrets.redactText(text).slice(0, TEXT_LENGTH_MAX) } : { status };
}

export class SequenceOutput {
  #evaluation: Evaluation | undefined;
  readonly #transcript: Transcript;
  readonly #document: ApiDocument;
  readonly #clients: readonly ServiceClient[];

  /** `clients` are those of the subject and of the reference. */
  constructor(transcript: Transcript, document: ApiDocument, clients: readonly ServiceClient[]) {
    this.#transcript = transcript;
    this.#document = document;
    this.#clients = clients;
  }

  getTranscript(): Transcript {
    return this.#transcript;
  }

  getEvaluation(): Evaluation {
    this.#evaluation ??= evaluateTranscript(this.#document, this.#transcript);
    return this.#evaluation;
  }

  /** Returns the responses of the failing step, or else of the last. */
  toJSON(): Json {
    const step = this.getEvaluation().step ?? this.#transcript.steps.at(-1);
    if (!step) return {};
    const [subject, reference] = this.#clients;
    const summary = { call: step.index, response: summarizeResponse(step.subject, subject) };
    return step.reference ? { ...summary, reference: summarizeResponse(step.reference, reference) } : summary;
  }
}
