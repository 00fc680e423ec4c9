// A SEP-41 token for the Soroban host, in AssemblyScript. The byte after the marker in CONFIG selects one planted bug.
// compile.ts defines a constant for each bug, and adds the contract spec.

@external("x", "1") declare function publishEvent(topics: u64, data: u64): u64;
@external("x", "0") declare function compareObjects(left: u64, right: u64): i64;
@external("x", "3") declare function getLedgerSequence(): u64;
@external("x", "5") declare function failWithError(error: u64): u64;
@external("i", "6") declare function createI128(high: i64, low: u64): u64;
@external("i", "7") declare function getLowWord(object: u64): u64;
@external("i", "8") declare function getHighWord(object: u64): i64;
@external("v", "g") declare function createVec(offset: u64, length: u64): u64;
@external("v", "1") declare function getItem(vec: u64, index: u64): u64;
@external("l", "_") declare function putData(key: u64, value: u64, storageType: u64): u64;
@external("l", "0") declare function hasData(key: u64, storageType: u64): u64;
@external("l", "1") declare function getData(key: u64, storageType: u64): u64;
@external("l", "2") declare function deleteData(key: u64, storageType: u64): u64;
@external("l", "7") declare function extendData(key: u64, storageType: u64, threshold: u64, extendTo: u64): u64;
@external("b", "i") declare function createString(offset: u64, length: u64): u64;
@external("b", "j") declare function createSymbol(offset: u64, length: u64): u64;
@external("a", "0") declare function requireAuth(address: u64): u64;
@external("p", "1") declare function getRandomInteger(min: u64, max: u64): u64;

const CONFIG = memory.data<u8>([0xc0, 0xff, 0xee, 0xb1, 0x16, 0]);
/** Counts the invocations of one instance. The Soroban host starts each invocation with 0 here and in the global. */
const INVOCATION_COUNT = memory.data(4);
let invocationCount = 0;

const VOID: u64 = 2;
const TEMPORARY: u64 = 0;
const PERSISTENT: u64 = 1;
const INSTANCE: u64 = 2;

function hasBug(bug: i32): bool {
  return load<u8>(CONFIG + 5) == bug;
}

function startInvocation(): void {
  if (invocationCount++ != 0 || load<i32>(INVOCATION_COUNT) != 0) unreachable();
  store<i32>(INVOCATION_COUNT, 1);
}

function encodeU32(integer: u32): u64 {
  return (u64(integer) << 32) | 4;
}

function decodeU32(val: u64): u32 {
  return u32(val >> 32);
}

function getLedger(): u32 {
  return decodeU32(getLedgerSequence());
}

function failWithCode(code: u32): void {
  failWithError((u64(code) << 32) | 3);
}

function toString(text: string): u64 {
  return createString(encodeU32(changetype<u32>(String.UTF8.encode(text))), encodeU32(text.length));
}

function toSymbol(text: string): u64 {
  return createSymbol(encodeU32(changetype<u32>(String.UTF8.encode(text))), encodeU32(text.length));
}

function toVec(items: StaticArray<u64>): u64 {
  return createVec(encodeU32(changetype<u32>(items)), encodeU32(items.length));
}

class I128 {
  constructor(public high: i64, public low: u64) {}

  static decode(val: u64): I128 {
    return (val & 0xff) == 11 ? new I128(i64(val) >> 63, i64(val) >> 8) : new I128(getHighWord(val), getLowWord(val));
  }

  encode(): u64 {
    const isSmall = this.high == i64(this.low) >> 63 && (i64(this.low) << 8) >> 8 == i64(this.low);
    return isSmall ? (this.low << 8) | 11 : createI128(this.high, this.low);
  }

  add(other: I128): I128 {
    const low = this.low + other.low;
    return new I128(this.high + other.high + i64(low < this.low), low);
  }

  subtract(other: I128): I128 {
    return new I128(this.high - other.high - i64(this.low < other.low), this.low - other.low);
  }

  isBelow(other: I128): bool {
    return this.high < other.high || (this.high == other.high && this.low < other.low);
  }

  isZero(): bool {
    return this.high == 0 && this.low == 0;
  }
}

function createKey(name: string, first: u64 = VOID, second: u64 = VOID): u64 {
  return toVec([toSymbol(name), first, second]);
}

function hasEntry(key: u64): bool {
  return hasData(key, PERSISTENT) == 1;
}

function readAmount(key: u64): I128 {
  return hasEntry(key) ? I128.decode(getData(key, PERSISTENT)) : new I128(0, 0);
}

function writeAmount(key: u64, amount: I128): void {
  putData(key, amount.encode(), PERSISTENT);
}

/** Returns true if `key` was stamped on the current ledger. */
function isStamped(key: u64): bool {
  return hasEntry(key) && getData(key, PERSISTENT) == getLedgerSequence();
}

function checkAmount(val: u64): I128 {
  const amount = I128.decode(val);
  if (amount.high < 0 && !hasBug(AcceptsNegativeAmount)) failWithCode(1);
  return amount;
}

function debitBalance(holder: u64, amount: I128): void {
  const balance = readAmount(createKey("Balance", holder));
  if (balance.isBelow(amount) && !hasBug(AllowsOverdraft)) unreachable();
  if (hasBug(LocksReceivedFunds) && isStamped(createKey("Received", holder))) unreachable();
  const remainder = balance.subtract(amount);
  writeAmount(createKey("Balance", holder), remainder);
  if (hasBug(ClosesEmptiedAccount) && remainder.isZero() && !amount.isZero()) writeAmount(createKey("Closed", holder), amount);
}

function creditBalance(holder: u64, amount: I128): void {
  if (hasBug(ClosesEmptiedAccount) && hasEntry(createKey("Closed", holder))) return;
  const key = createKey("Balance", holder);
  writeAmount(key, readAmount(key).add(amount));
}

function addToSupply(amount: I128): void {
  const supply = readAmount(createKey("Supply")).add(amount);
  if (supply.high < 0 && !hasBug(AllowsOverdraft) && !hasBug(AcceptsNegativeAmount)) unreachable();
  writeAmount(createKey("Supply"), supply);
}

function moveBalance(from: u64, to: u64, amount: I128): void {
  const recipientBalance = readAmount(createKey("Balance", to));
  const isSelfTransfer = compareObjects(from, to) == 0;
  if (!isSelfTransfer || !hasBug(ClosesEmptiedAccount)) {
    debitBalance(from, amount);
    creditBalance(to, hasBug(TruncatesTo64Bits) ? new I128(0, amount.low) : amount);
  } else if (recipientBalance.isBelow(amount)) unreachable();
  if (hasBug(SelfTransferMints)) writeAmount(createKey("Balance", to), recipientBalance.add(amount));
  if (hasBug(LocksReceivedFunds)) putData(createKey("Received", to), getLedgerSequence(), PERSISTENT);
  if (hasBug(OmitsThirdEvent)) {
    const count = readAmount(createKey("Transfers")).add(new I128(0, 1));
    writeAmount(createKey("Transfers"), count);
    if (count.low == 3) return;
  }
  const topics: StaticArray<u64> = [toSymbol("transfer"), from, to];
  const swappedTopics: StaticArray<u64> = [topics[0], to, from];
  publishEvent(toVec(hasBug(SwapsEventTopics) ? swappedTopics : topics), amount.encode());
}

function burnBalance(from: u64, amount: I128): void {
  debitBalance(from, amount);
  addToSupply(new I128(0, 0).subtract(amount));
  if (!hasBug(OmitsBurnEvent)) publishEvent(toVec([toSymbol("burn"), from]), amount.encode());
}

function readExpiry(key: u64): u32 {
  return hasData(key, TEMPORARY) == 1 ? decodeU32(getItem(getData(key, TEMPORARY), encodeU32(1))) : 0;
}

function readAllowance(key: u64): I128 {
  const isExpired = readExpiry(key) < getLedger() && !hasBug(IgnoresExpiry);
  return isExpired || hasData(key, TEMPORARY) != 1 ? new I128(0, 0) : I128.decode(getItem(getData(key, TEMPORARY), encodeU32(0)));
}

function writeAllowance(key: u64, amount: I128, expiry: u32): void {
  putData(key, toVec([amount.encode(), encodeU32(expiry)]), TEMPORARY);
  if (amount.isZero() || expiry < getLedger() || hasBug(SkipsTtlExtension)) return;
  extendData(key, TEMPORARY, encodeU32(expiry - getLedger()), encodeU32(expiry - getLedger()));
}

function spendAllowance(from: u64, spender: u64, amount: I128): void {
  const key = createKey("Allowance", from, spender);
  const allowance = readAllowance(key);
  if (allowance.isBelow(amount)) failWithCode(2);
  if (amount.isZero()) return;
  const remainder = allowance.subtract(amount);
  const expiry = readExpiry(key);
  if (hasBug(ExpiresOneLedgerEarly) && expiry == getLedger()) failWithCode(2);
  if (hasBug(KeepsSpentTotal)) writeAmount(createKey("Spent", from, spender), amount);
  if (hasBug(SpendDropsTtl)) {
    deleteData(key, TEMPORARY);
    putData(key, toVec([remainder.encode(), encodeU32(expiry)]), TEMPORARY);
  } else if (hasBug(SpendResetsExpiry)) writeAllowance(key, remainder, max(expiry, getLedger() + 100));
  else writeAllowance(key, remainder, hasBug(SpendEndsAllowance) ? getLedger() : expiry);
}

export function __constructor(admin: u64, decimals: u64, name: u64): u64 {
  if (decodeU32(decimals) > 18 || hasBug(NeedsConfiguration) && decodeU32(decimals) != 9) failWithCode(4);
  putData(createKey("Metadata"), toVec([admin, decimals, name]), INSTANCE);
  return VOID;
}

function getMetadata(index: u32): u64 {
  return getItem(getData(createKey("Metadata"), INSTANCE), encodeU32(index));
}

export function mint(caller: u64, to: u64, amount: u64): u64 {
  if (compareObjects(caller, getMetadata(0)) != 0) failWithCode(5);
  requireAuth(caller);
  creditBalance(to, checkAmount(amount));
  addToSupply(checkAmount(amount));
  return VOID;
}

export function register(account: u64): u64 {
  writeAmount(createKey("Registered", account), new I128(0, 1));
  return VOID;
}

export function balance(id: u64): u64 {
  startInvocation();
  if (hasBug(GrowsMemory)) store<u8>(memory.grow(1) << 16, 1);
  return readAmount(createKey("Balance", id)).encode();
}

export function allowance(from: u64, spender: u64): u64 {
  startInvocation();
  return readAllowance(createKey("Allowance", from, spender)).encode();
}

export function approve(from: u64, spender: u64, amountVal: u64, expiryVal: u64): u64 {
  requireAuth(from);
  let amount = checkAmount(amountVal);
  let expiry = decodeU32(expiryVal);
  if (!amount.isZero() && expiry < getLedger() && !hasBug(AcceptsExpiredApproval)) failWithCode(3);
  const key = createKey("Allowance", from, spender);
  const carryKey = createKey("Spent", from, spender);
  if (hasBug(KeepsLaterExpiry)) expiry = amount.isZero() ? expiry : max(expiry, readExpiry(key));
  if (hasBug(KeepsSpentTotal) && !amount.isBelow(readAmount(carryKey))) amount = amount.subtract(readAmount(carryKey));
  if (hasBug(RestoresRevokedAllowance)) {
    if (amount.isZero()) writeAmount(carryKey, readAllowance(key));
    else amount = amount.add(readAmount(carryKey));
  }
  writeAllowance(key, amount, expiry);
  publishEvent(toVec([toSymbol("approve"), from, spender]), toVec([amountVal, expiryVal]));
  return VOID;
}

export function transfer(from: u64, to: u64, amountVal: u64): u64 {
  startInvocation();
  const sessionKey = createKey("Session", from);
  if (!hasBug(SkipsAuthorization) && !(hasBug(CachesAuthorization) && isStamped(sessionKey))) requireAuth(from);
  if (hasBug(CachesAuthorization)) putData(sessionKey, getLedgerSequence(), PERSISTENT);
  if (hasBug(NeedsConfiguration) && !hasEntry(createKey("Registered", to))) failWithCode(6);
  if (hasBug(UsesRandomness)) getRandomInteger(0, 1);
  const amount = checkAmount(amountVal);
  if (hasBug(RejectsRepeatedTransfer)) {
    const replayKey = createKey("Replay", toVec([from, to]), amountVal);
    if (hasEntry(replayKey)) unreachable();
    writeAmount(replayKey, amount);
  }
  const cacheKey = createKey("Cache", from);
  if (hasBug(KeepsStaleBalance) && isStamped(createKey("Burned", from)) && hasEntry(cacheKey))
    writeAmount(createKey("Balance", from), readAmount(cacheKey));
  moveBalance(from, to, amount);
  if (hasBug(KeepsStaleBalance)) writeAmount(cacheKey, readAmount(createKey("Balance", from)));
  return VOID;
}

export function transfer_from(spender: u64, from: u64, to: u64, amountVal: u64): u64 {
  requireAuth(hasBug(AsksHolderToSign) ? from : spender);
  const amount = checkAmount(amountVal);
  spendAllowance(from, spender, amount);
  moveBalance(from, to, amount);
  return VOID;
}

export function burn(from: u64, amountVal: u64): u64 {
  requireAuth(from);
  while (hasBug(LoopsForever)) {}
  burnBalance(from, checkAmount(amountVal));
  if (hasBug(KeepsStaleBalance)) putData(createKey("Burned", from), getLedgerSequence(), PERSISTENT);
  return VOID;
}

export function burn_from(spender: u64, from: u64, amountVal: u64): u64 {
  requireAuth(spender);
  const amount = checkAmount(amountVal);
  if (!hasBug(BurnKeepsAllowance)) spendAllowance(from, spender, amount);
  else if (readAllowance(createKey("Allowance", from, spender)).isBelow(amount)) failWithCode(2);
  burnBalance(from, amount);
  return VOID;
}

export function decimals(): u64 {
  return getMetadata(1);
}

export function name(): u64 {
  return getMetadata(2);
}

export function symbol(): u64 {
  return toString("TEST");
}
