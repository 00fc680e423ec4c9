/** Registers this process's secrets, and redacts them from any text that may be stored or printed. */
import { unescape as percentDecode } from "node:querystring";

export const SECRET_MASK = "[secret]";
/** The minimum length of a secret. A shorter value occurs by chance, so masking it would corrupt messages. */
const SECRET_LENGTH_MIN = 6;

/** Matches the snake-case name of a credential by whole words, so that `MONKEY` and `AUTHOR` do not match. */
const CREDENTIAL_NAME =
  /(?:^|_)(?:(?:api|access|secret|private)?keys?|\w*(?:token|secret|passw(?:or)?d)s?|pass(?:phrase)?|credentials?|auth(?:orization)?|bearer|cookie|dsn|jwt|pat|salt|webhook)(?:_|$)|_pwd$/;
/** Matches the name of a variable that contains metadata of a credential, such as its file path, and not the secret. */
const METADATA_NAME =
  /_(?:file|path|dir|sock|type|mode|name|count|limit|length|ttl|provider|enabled|user|username|host|region)$|^git_config_/;
/** Matches 20 or more consecutive letters and digits, as in a generated token but not in a file name or a version. */
const RANDOM_RUN = /(?<![a-z\d])(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{20,}/i;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/]+)@/g;
const ASSIGNMENT = /(?<![\w.-])([\w.-]+)=([^\s&;]+)/g;
const NAMED_VALUE = /^([\w.-]+)(?:=(?!=$)|: +)(.+)$/s;

const secrets = new Set<string>();
let secretPattern: RegExp | undefined;
let hasReadEnvironment = false;

export function isCredentialName(name: string): boolean {
  const snakeCase = name
    .replace(/(?<=[a-z])(?=[A-Z])|[-.]+/g, "_")
    .replace(/^_/, "")
    .toLowerCase();
  return CREDENTIAL_NAME.test(snakeCase) && !METADATA_NAME.test(snakeCase);
}

function isRandomToken(value: string): boolean {
  return /^[\w+.-]+={0,2}$/.test(value) && !/\.[a-z]{1,4}$/.test(value) && RANDOM_RUN.test(value);
}

/** Returns the secrets in `value`, which is the value of the variable, option or header `name`. */
export function findSecrets(name: string, value: string): string[] {
  if (isCredentialName(name)) return [value, /^(?:Bearer|Basic|Token) +(\S+)$/i.exec(value)?.[1] ?? value];
  if (isRandomToken(value)) return [value];
  return [
    ...value.matchAll(URL_PASSWORD).flatMap(([, password]) => [password, percentDecode(password)]),
    ...value.matchAll(ASSIGNMENT).flatMap(([, key, assigned]) => findSecrets(key, assigned)),
  ];
}

/** Returns the secrets in a command line: in `NAME=value`, `--name value`, `Name: value`, a URL, or a bare token. */
export function findArgumentSecrets(argv: readonly string[]): string[] {
  return argv.flatMap((argument, index) => {
    const [, name, value] = NAMED_VALUE.exec(argument) ?? [];
    if (name !== undefined) return findSecrets(name, value);
    const option = argv[index - 1] ?? "";
    return findSecrets(/^-[\w-]+$/.test(option) && !argument.startsWith("-") ? option : "", argument);
  });
}

/** Returns `value` in raw, JSON, URL and HTML encoding. */
export function listEncodings(value: string): string[] {
  const jsonEncoded = JSON.stringify(value).slice(1, -1);
  const urlEncoded = encodeURIComponent(value.toWellFormed());
  return [value, jsonEncoded, jsonEncoded.replaceAll("/", "\\/"), urlEncoded, value.replaceAll("&", "&amp;")];
}

/** Returns a pattern for any of `values`. The longest comes first, so that no value is only partly masked. */
export function createAlternation(values: Iterable<string>): RegExp {
  const sortedValues = [...new Set(values)].sort((left, right) => right.length - left.length);
  return new RegExp(sortedValues.map((value) => RegExp.escape(value)).join("|") || "(?!)", "g");
}

export function registerSecrets(values: readonly string[]): void {
  const previousSize = secrets.size;
  // Each line of a secret is registered too, because the lines of a private key are often printed separately.
  for (const value of values.flatMap((secret) => [secret, ...secret.split(/\r?\n/)])) {
    if (value.length >= SECRET_LENGTH_MIN && !value.includes(SECRET_MASK) && !secrets.has(value))
      for (const encoded of listEncodings(value)) secrets.add(encoded);
  }
  if (secrets.size > previousSize) secretPattern = createAlternation(secrets);
}

/** Registers the secrets in `process.env`. Call it again after loading user code, which may have read a `.env` file. */
export function registerEnvironmentSecrets(): void {
  hasReadEnvironment = true;
  registerSecrets(Object.entries(process.env).flatMap(([name, value = ""]) => findSecrets(name, value)));
}

export function redactSecrets(text: string): string {
  if (!hasReadEnvironment) registerEnvironmentSecrets();
  return secretPattern ? text.replace(secretPattern, SECRET_MASK) : text;
}
