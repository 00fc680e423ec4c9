import { expect, onTestFinished, test, vi } from "vitest";
import { getErrorMessage } from "../../src/core/errors.ts";
import { redactSecrets, registerEnvironmentSecrets } from "../../src/core/secrets.ts";
import { createSnapshot } from "../../src/core/snapshot.ts";
import { createExternalEntry } from "../../src/executors/external.ts";

const getSubjectName = (spec) => createExternalEntry(spec, { cwd: "." }).name;

function setEnvironmentVariable(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  registerEnvironmentSecrets();
}

test.each([
  ["API_KEY", "first-value", "first-value"],
  ["PGPASSWORD", 'second"value', 'second\\"value'],
  ["npm_config__authToken", "third/value", "third%2Fvalue"],
  ["DATABASE_URL", "postgres://app:fourth%40value@db.test/app", "fourth@value"],
  ["STORAGE", "Account=app;AccountKey=fifth-value", "fifth-value"],
  ["PRIVATE_KEY", "-----BEGIN-----\nsixth-value\n-----END-----", "sixth-value"],
  ["UPSTREAM", "sk_9f8a7b6c5d4e3f2a1b0c9d8e", "sk_9f8a7b6c5d4e3f2a1b0c9d8e"],
])("the secret in %s is masked in messages and outputs", (name, value, printed) => {
  setEnvironmentVariable(name, value);
  expect(getErrorMessage(new Error(`got ${printed}!`))).toBe("got [secret]!");
  expect(createSnapshot({ [printed]: [printed] })).toEqual({ "[secret]": ["[secret]"] });
});

test.each([
  ["AUTHOR", "somebody"],
  ["MONKEY", "capuchin"],
  ["TOKEN_FILE", "/run/token.txt"],
  ["NODE_ENV", "production"],
])("the value of %s is not a secret", (name, value) => {
  setEnvironmentVariable(name, value);
  expect(redactSecrets(value)).toBe(value);
});

test.each([
  ["lines:env MODE=fast TOKEN=abc1 node a.mjs", "lines:env MODE=fast TOKEN=[secret] node a.mjs"],
  ["exec:engine --api-key hunter3 --level 3", "exec:engine --api-key [secret] --level 3"],
  ["exec:engine --password=hunter4", "exec:engine --password=[secret]"],
  ['exec:engine -H "Authorization: Bearer hunter5"', 'exec:engine -H "Authorization: [secret]"'],
  ["exec:engine redis://app:hunter6@db.test", "exec:engine redis://app:[secret]@db.test"],
  ["exec:engine --token hunter\\ 7", "exec:engine --token '[secret]'"],
  ["exec:engine 0123456789abcdef0123456789abcdef", "exec:engine [secret]"],
  ["http://127.0.0.1/hooks/a1b2c3d4e5f6a7b8c9d0e1f2", "http://127.0.0.1/hooks/[secret]"],
  ["lines:python3 'my engine.py' --key id", "lines:python3 'my engine.py' --key id"],
])("the subject name of %s contains no secret, and is unchanged when it is resolved again", (spec, name) => {
  expect([getSubjectName(spec), getSubjectName(name)]).toEqual([name, name]);
});
