/** Redacts a request's header and URL values from messages and fixtures, even when a server echoes them. */
import { unescape as percentDecode } from "node:querystring";
import { type Json, mapStrings } from "../core/json.ts";
import { createAlternation, listEncodings, registerSecrets, SECRET_MASK } from "../core/secrets.ts";

/**
 * The minimum length of a value that is masked in messages. Masking values such as "1" or "en" would only corrupt them.
 */
const MIN_MESSAGE_SECRET_LENGTH = 4;
/** The minimum length of a value that is masked in outputs. A correct output may contain a shorter value by chance. */
const MIN_OUTPUT_SECRET_LENGTH = 8;
const CREDENTIAL_NAME = /auth|cookie|credential|key|pass|secret|session|sig|token/i;

type Field = readonly [name: string, value: string];

export class SecretRedactor {
  private readonly messagePattern: RegExp;
  private readonly outputSecrets: string[];

  constructor(url: URL, headers: Readonly<Record<string, string>>) {
    const fields: Field[] = [...Object.entries(headers), ...url.searchParams, ...getUrlCredentials(url)];
    const components = fields.flatMap(([name, value]) =>
      getSecretComponents(value).map((component): Field => [name, component]),
    );
    const isLikelyToken = (value: string): boolean => value.length >= 2 * MIN_OUTPUT_SECRET_LENGTH && /\d/.test(value);
    const credentials = components.filter(([name, value]) => CREDENTIAL_NAME.test(name) || isLikelyToken(value));
    this.messagePattern = createAlternation(
      getEncodedVariants([...components, ["query", url.search.slice(1)]], MIN_MESSAGE_SECRET_LENGTH),
    );
    this.outputSecrets = getEncodedVariants(credentials, MIN_OUTPUT_SECRET_LENGTH);
    registerSecrets(this.outputSecrets);
  }

  redactText(text: string): string {
    return text.replace(this.messagePattern, SECRET_MASK);
  }

  /**
   * Returns `output` with secrets masked. A secret that also occurs in `requestBody` comes from the case, and is
   * retained.
   */
  redactOutput(output: Json, requestBody: string): Json {
    const secrets = this.outputSecrets.filter((secret) => !requestBody.includes(secret));
    if (secrets.length === 0) return output;
    const pattern = createAlternation(secrets);
    return mapStrings(output, (text) => text.replace(pattern, SECRET_MASK));
  }
}

function getUrlCredentials({ username, password }: URL): Field[] {
  if (username === "" && password === "") return [];
  const [user, secret] = [percentDecode(username), percentDecode(password)];
  return [
    [secret === "" ? "token" : "user", user],
    ["password", secret],
    ["authorization", Buffer.from(`${user}:${secret}`).toString("base64")],
  ];
}

/** Returns the components of `value` that a server may echo: a bearer token, a cookie value or a `Basic` password. */
function getSecretComponents(value: string): string[] {
  const [, scheme, token] = /^(\w+) +(\S+)$/.exec(value.trim()) ?? [];
  const login = /^basic$/i.test(scheme) ? Buffer.from(token, "base64").toString() : "";
  const assignedValues = [...value.matchAll(/="?([^\s;,"]+)/g)].map(([, component]) => component);
  return [value.trim(), token ?? "", login.slice(login.indexOf(":") + 1), ...assignedValues];
}

function getEncodedVariants(fields: readonly Field[], minLength: number): string[] {
  return fields.flatMap(([, value]) => (value.length >= minLength ? listEncodings(value) : []));
}
