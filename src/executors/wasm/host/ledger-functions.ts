/** The host functions that read or change the ledger: context, storage, authorization, events and calls. */
import { hash } from "node:crypto";
import { type Signers, Unsupported } from "../../../contracts/estamora/token-object.ts";
import { HostError } from "./errors.ts";
import { decodeU32, encodeBoolean, encodeU32, type Frame, type HostFunctions, type Val, VOID_VAL } from "./frame.ts";
import { STORAGE_TYPES, type Storage, type StorageEntry, type StorageKey } from "./storage.ts";
import { compareValues, createValue, type Value } from "./values.ts";

/** The name of the contract's own address. No actor name contains `#`. */
const CONTRACT_ADDRESS = "#contract";

/** The TTL of a new temporary entry, as in the test environment of the Soroban SDK. */
const MIN_TEMPORARY_TTL = 16;
/** The type of the errors that a contract defines, in XDR's `SCErrorType`. */
const CONTRACT_ERROR_TYPE = 0n;

export interface LedgerInfo {
  readonly sequence: number;
  /** The ledger time, in seconds since the Unix epoch. */
  readonly timestamp: number;
}

export interface ContractEvent {
  readonly topics: readonly Value[];
  readonly data: Value;
}

export interface InvocationContext {
  readonly ledger: LedgerInfo;
  /** The addresses that authorize the invocation. If undefined, every address does. */
  readonly signers?: Signers;
  /** Returns the result of a call to another contract, or undefined if the call is not supported. */
  readonly callContract?: (method: string) => Value | undefined;
}

export interface HostState {
  readonly storage: Storage;
  readonly maxEntryTtl: number;
  readonly protocolVersion: number;
  context: InvocationContext;
  /** The addresses from which the current invocation required authorization. */
  authorizers: string[];
  events: ContractEvent[];
}

export function createUnimplementedError(functionName: string): Unsupported {
  return new Unsupported(`the host function ${functionName} is not implemented`);
}

/** Converts an error value that a contract raised or returned. */
export function toHostError(error: bigint): HostError {
  return error >> 32n === CONTRACT_ERROR_TYPE
    ? new HostError("contract error", Number(error))
    : new HostError("the contract raised an error of a type that is reserved for the host");
}

export function createContextFunctions(frame: Frame, state: HostState): HostFunctions {
  function requireAuthorization(val: Val): Val {
    const address = frame.getContent(val, "address");
    // The simulation of a transaction fails here, so no wallet can sign such a call.
    if (state.authorizers.includes(address)) throw new HostError(`${address} is already authorized in this frame`);
    state.authorizers.push(address);
    try {
      state.context.signers?.require(address);
    } catch {
      throw new HostError(`${address} did not authorize the call`);
    }
    return VOID_VAL;
  }
  function callContract(functionName: string, method: Val): Val {
    const result = state.context.callContract?.(frame.getContent(method, "symbol"));
    if (result === undefined) throw createUnimplementedError(functionName);
    return frame.encodeValue(result);
  }
  return {
    log_from_linear_memory: () => VOID_VAL,
    obj_cmp: (left, right) => BigInt(compareValues(frame.decodeValue(left), frame.decodeValue(right))),
    contract_event(topics, data) {
      state.events.push({ topics: frame.getContent(topics, "vec"), data: frame.decodeValue(data) });
      return VOID_VAL;
    },
    get_ledger_version: () => encodeU32(state.protocolVersion),
    get_ledger_sequence: () => encodeU32(state.context.ledger.sequence),
    get_ledger_timestamp: () => frame.encodeValue(createValue("u64", BigInt(state.context.ledger.timestamp))),
    fail_with_error(error) {
      throw toHostError(frame.getContent(error, "error"));
    },
    get_ledger_network_id: () => frame.addObject("bytes", "\0".repeat(32)),
    get_current_contract_address: () => frame.addObject("address", CONTRACT_ADDRESS),
    get_max_live_until_ledger: () => encodeU32(state.context.ledger.sequence + state.maxEntryTtl - 1),
    compute_hash_sha256(bytes) {
      const digest = hash("sha256", Buffer.from(frame.getContent(bytes, "bytes"), "latin1"), "buffer");
      return frame.addObject("bytes", digest.toString("latin1"));
    },
    require_auth: requireAuthorization,
    require_auth_for_args: requireAuthorization,
    authorize_as_curr_contract: () => VOID_VAL,
    call: (_contract, method) => callContract("call", method),
    try_call: (_contract, method) => callContract("try_call", method),
  };
}

export function createStorageFunctions(frame: Frame, state: HostState): HostFunctions {
  const { storage } = state;
  function toStorageKey(key: Val, storageType: Val): StorageKey {
    if (storageType < 0n || storageType > STORAGE_TYPES.instance) throw new HostError("invalid storage type");
    return { storageType: Number(storageType), key: frame.decodeValue(key) };
  }
  const findEntry = (key: StorageKey): StorageEntry | undefined => storage.getEntry(key, state.context.ledger.sequence);
  function getEntry(key: StorageKey): StorageEntry {
    const entry = findEntry(key);
    if (entry === undefined) throw new HostError("the storage entry does not exist");
    return entry;
  }
  /** `getExtension` maps the current TTL of a temporary entry to the number of ledgers to add. */
  function extendEntry(key: StorageKey, extendTo: number, getExtension: (currentTtl: number) => number): Val {
    if (key.storageType === STORAGE_TYPES.instance) throw new HostError("an instance entry has no TTL of its own");
    const { value, liveUntil } = getEntry(key);
    if (key.storageType === STORAGE_TYPES.persistent) return VOID_VAL;
    if (extendTo >= state.maxEntryTtl) throw new HostError("a temporary entry cannot be extended past the maximum TTL");
    const extension = getExtension(liveUntil - state.context.ledger.sequence);
    if (extension > 0) storage.setEntry(key, { value, liveUntil: liveUntil + extension });
    return VOID_VAL;
  }
  function checkOrder(lowerBound: Val, upperBound: Val): Val {
    if (decodeU32(lowerBound) > decodeU32(upperBound))
      throw new HostError("the bounds of a TTL extension are reversed");
    return VOID_VAL;
  }
  const extendContract = (_contract: Val, threshold: Val, extendTo: Val): Val => checkOrder(threshold, extendTo);
  return {
    put_contract_data(keyVal, value, storageType) {
      const key = toStorageKey(keyVal, storageType);
      const liveUntil =
        key.storageType === STORAGE_TYPES.temporary
          ? (findEntry(key)?.liveUntil ?? state.context.ledger.sequence + MIN_TEMPORARY_TTL - 1)
          : Number.POSITIVE_INFINITY;
      storage.setEntry(key, { value: frame.decodeValue(value), liveUntil });
      return VOID_VAL;
    },
    has_contract_data: (key, storageType) => encodeBoolean(findEntry(toStorageKey(key, storageType)) !== undefined),
    get_contract_data: (key, storageType) => frame.encodeValue(getEntry(toStorageKey(key, storageType)).value),
    del_contract_data(key, storageType) {
      storage.setEntry(toStorageKey(key, storageType), undefined);
      return VOID_VAL;
    },
    extend_contract_data_ttl(key, storageType, threshold, extendTo) {
      checkOrder(threshold, extendTo);
      const targetTtl = decodeU32(extendTo);
      return extendEntry(toStorageKey(key, storageType), targetTtl, (currentTtl) =>
        currentTtl <= decodeU32(threshold) ? targetTtl - currentTtl : 0,
      );
    },
    extend_contract_data_ttl_v2(key, storageType, extendTo, minExtension, maxExtension) {
      checkOrder(minExtension, maxExtension);
      const targetTtl = decodeU32(extendTo);
      return extendEntry(toStorageKey(key, storageType), targetTtl, (currentTtl) => {
        const extension = Math.min(targetTtl - currentTtl, decodeU32(maxExtension));
        return extension < decodeU32(minExtension) ? 0 : extension;
      });
    },
    extend_current_contract_instance_and_code_ttl: checkOrder,
    extend_contract_instance_and_code_ttl: extendContract,
    extend_contract_instance_ttl: extendContract,
    extend_contract_code_ttl: extendContract,
    extend_contract_instance_and_code_ttl_v2: (_contract, _scope, _extendTo, minExtension, maxExtension) =>
      checkOrder(minExtension, maxExtension),
  };
}
