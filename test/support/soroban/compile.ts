/** Compiles token.as once, and derives each variant of the token from that binary. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { encode, initSync } from "@stellar/stellar-xdr-json";
import asc from "assemblyscript/asc";

/** Maps each bug that one call exposes to the id of its minimal vector. */
export const SINGLE_CALL_BUGS = {
  SkipsAuthorization: "transfer-without-signature-fails",
  AsksHolderToSign: "transfer-from-has-exact-effect",
  SelfTransferMints: "transfer-to-self-keeps-balance",
  AllowsOverdraft: "transfer-one-past-balance-fails",
  AcceptsNegativeAmount: "transfer-of-minus-one-fails",
  AcceptsExpiredApproval: "approve-until-last-ledger-fails",
  ExpiresOneLedgerEarly: "transfer-from-on-last-ledger-succeeds",
  IgnoresExpiry: "allowance-after-expiry-is-zero",
  TruncatesTo64Bits: "transfer-of-large-amount-is-exact",
  BurnKeepsAllowance: "burn-from-has-exact-effect",
  OmitsBurnEvent: "burn-has-exact-effect",
  SwapsEventTopics: "transfer-has-exact-effect",
};

/** Maps each bug that no vector exposes to the minimum number of calls, after the initial state, that expose it. */
export const SEQUENCE_BUGS = {
  SpendResetsExpiry: 2,
  SpendEndsAllowance: 2,
  SpendDropsTtl: 2,
  KeepsLaterExpiry: 2,
  KeepsSpentTotal: 2,
  RestoresRevokedAllowance: 2,
  ClosesEmptiedAccount: 2,
  LocksReceivedFunds: 2,
  CachesAuthorization: 2,
  RejectsRepeatedTransfer: 2,
  OmitsThirdEvent: 3,
  KeepsStaleBalance: 3,
  SkipsTtlExtension: 1,
};

const VARIANTS = [
  ...["Correct", "GrowsMemory", "UsesRandomness", "NeedsConfiguration", "LoopsForever"],
  ...Object.keys({ ...SINGLE_CALL_BUGS, ...SEQUENCE_BUGS }),
];
const VARIANT_MARKER = Buffer.from("c0ffeeb116", "hex");

export const SIGNATURES = {
  __constructor: "admin:address decimals:u32 name:string",
  mint: "caller:address to:address amount:i128",
  register: "account:address",
  balance: "id:address -> i128",
  allowance: "from:address spender:address -> i128",
  approve: "from:address spender:address amount:i128 live_until_ledger:u32",
  transfer: "from:address to:muxed_address amount:i128",
  transfer_from: "spender:address from:address to:address amount:i128",
  burn: "from:address amount:i128",
  burn_from: "spender:address from:address amount:i128",
  decimals: "-> u32",
  name: "-> string",
  symbol: "-> string",
};

async function compileToken(): Promise<Buffer> {
  const constants = VARIANTS.map((name, index) => `const ${name} = ${index};`);
  const source = [...constants, readFileSync(join(import.meta.dirname, "token.as"), "utf8")].join("\n");
  const options = { runtime: "stub", use: "abort=", optimizeLevel: 0, noAssert: true };
  const { error, stderr, binary } = await asc.compileString(source, options);
  if (error) throw new Error(stderr.toString());
  return Buffer.from(binary);
}

initSync(readFileSync(new URL(import.meta.resolve("@stellar/stellar-xdr-json/stellar_xdr_json_bg.wasm"))));
const binary = await compileToken();

/** Creates a WebAssembly custom section. Its size is encoded as a LEB128 number, padded to 3 bytes. */
function createCustomSection(name: string, xdrType: string, entries: readonly object[]): Buffer {
  const encoded = entries.map((entry) => Buffer.from(encode(xdrType, JSON.stringify(entry)), "base64"));
  const content = Buffer.concat([Buffer.of(name.length), Buffer.from(name), ...encoded]);
  const { length } = content;
  return Buffer.concat([Buffer.of(0, (length & 0x7f) | 0x80, ((length >> 7) & 0x7f) | 0x80, length >> 14), content]);
}

function toSpecEntry(name: string, signature: string): object {
  const [parameters, ...outputs] = signature.split("-> ");
  const inputs = [...parameters.matchAll(/(\w+):(\w+)/g)].map(([, name, type_]) => ({ doc: "", name, type_ }));
  return { function_v0: { doc: "", name, inputs, outputs } };
}

/** Writes `variant` to `directory`, and returns its path. A signature of undefined removes a function from the spec. */
export function writeToken(directory: string, variant = "Correct", { signatures = {}, preRelease = 0 } = {}): string {
  if (!VARIANTS.includes(variant)) throw new Error(`unknown variant ${variant}`);
  const code = Buffer.from(binary);
  code[code.indexOf(VARIANT_MARKER) + VARIANT_MARKER.length] = VARIANTS.indexOf(variant);
  const entries = Object.entries({ ...SIGNATURES, ...signatures }).flatMap(([name, signature]) =>
    signature === undefined ? [] : [toSpecEntry(name, signature)],
  );
  const version = { sc_env_meta_kind_interface_version: { protocol: 23, pre_release: preRelease } };
  const sections = [
    createCustomSection("contractspecv0", "ScSpecEntry", entries),
    createCustomSection("contractenvmetav0", "ScEnvMetaEntry", [version]),
  ];
  const file = join(directory, `${variant}.wasm`);
  writeFileSync(file, Buffer.concat([code, ...sections]));
  return file;
}
