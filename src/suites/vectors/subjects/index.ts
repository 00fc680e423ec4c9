import { relative, resolve } from "node:path";
import { isSequence, type TokenSequence } from "../../../../generators/estamora/sequences/sequence.ts";
import type { VectorSettings } from "../../../contracts/estamora/settings.ts";
import { UsageError } from "../../../core/errors.ts";
import type { Subject, SubjectEntry, SubjectTraits } from "../../../core/subject.ts";
import type { TokenCase } from "../cases.ts";
import { SoundToken } from "./reference-token.ts";
import { adoptToken, findAdoptedToken } from "./token.ts";

export const TOKEN_SUBJECTS: readonly SubjectEntry<unknown>[] = [
  {
    name: "token/sound",
    summary: "a token that follows SEP-41",
    isDefault: true,
    load: async () => ({ run: adoptToken(SoundToken) }),
  },
];

const WASM_PREFIX = "wasm:";

/** Returns the entry for a `wasm:FILE` spec, or undefined for any other spec. */
export function createWasmEntry(
  spec: string,
  directory: string,
  settings: VectorSettings,
): SubjectEntry<unknown> | undefined {
  if (!spec.startsWith(WASM_PREFIX)) return undefined;
  if (spec === WASM_PREFIX) throw new UsageError(`${spec} specify a file after the colon.`);
  const file = resolve(directory, spec.slice(WASM_PREFIX.length));
  const relativePath = relative(process.cwd(), file);
  return {
    name: WASM_PREFIX + (relativePath.startsWith("..") ? file : relativePath),
    summary: "a compiled Soroban token",
    isDefault: true,
    async load() {
      const { loadWasmToken } = await import("../../../executors/wasm/token.ts");
      return { run: adoptToken(loadWasmToken(file, settings)) };
    },
  };
}

/**
 * A program or a function supports sequences only if `sequences` is true. A token object without `setLedger` supports
 * only sequences on a single ledger.
 */
export function getTokenTraits(subject: Subject<TokenCase>, { sequences }: VectorSettings): SubjectTraits<TokenCase> {
  const token = "run" in subject ? findAdoptedToken(subject.run) : undefined;
  const supportsSequence = ({ constructorArguments: [{ ledger }], calls }: TokenSequence): boolean =>
    token ? Boolean(token.setLedger) || calls.every((call) => call.arguments[1].ledger === ledger) : sequences === true;
  return { supportsCase: (input) => !isSequence(input) || supportsSequence(input) };
}
