/** The host's `vec`, `map` and `buf` modules. Objects are immutable, so each update returns a new object. */
import { HostError } from "./errors.ts";
import { decodeU32, encodeBoolean, encodeU32, type Frame, type HostFunctions, type Val, VOID_VAL } from "./frame.ts";
import { compareValues, createValue, type MapEntry, type Value, VOID } from "./values.ts";

/** Returns `index` if it is from 0 to `maxIndex`. */
function checkIndex(index: number, maxIndex: number): number {
  if (index < 0 || index > maxIndex) throw new HostError("object index out of bounds");
  return index;
}

function getItem<Item>(items: ArrayLike<Item>, index: number): Item {
  return items[checkIndex(index, items.length - 1)];
}

function getRange(start: number, end: number, length: number): [start: number, end: number] {
  return [checkIndex(start, end), checkIndex(end, length)];
}

/** Returns the index of `target` among the `length` sorted values of `getValue`, or else its insertion index. */
function searchSortedValues(
  length: number,
  getValue: (index: number) => Value,
  target: Value,
): { index: number; isFound: boolean } {
  let [low, high] = [0, length];
  while (low < high) {
    const index = (low + high) >>> 1;
    const order = compareValues(getValue(index), target);
    if (order === 0) return { index, isFound: true };
    if (order < 0) low = index + 1;
    else high = index;
  }
  return { index: low, isFound: false };
}

function checkSymbol(symbol: string): string {
  if (!/^\w{0,32}$/.test(symbol)) throw new HostError("invalid symbol");
  return symbol;
}

export function createVecFunctions(frame: Frame): HostFunctions {
  const getItems = (vec: Val): readonly Value[] => frame.getContent(vec, "vec");
  const encodeItem = (items: readonly Value[], index: number): Val => frame.encodeValue(getItem(items, index));
  /** Replaces `deleteCount` items from `index` with `inserted`. */
  function spliceVec(vec: Val, index: number, deleteCount: number, ...inserted: Val[]): Val {
    const items = getItems(vec);
    const start = checkIndex(index, items.length - deleteCount);
    return frame.addObject("vec", items.toSpliced(start, deleteCount, ...inserted.map(frame.decodeValue, frame)));
  }
  function findItem(method: "findIndex" | "findLastIndex", vec: Val, item: Val): Val {
    const target = frame.decodeValue(item);
    const index = getItems(vec)[method]((value) => compareValues(value, target) === 0);
    return index === -1 ? VOID_VAL : encodeU32(index);
  }
  return {
    vec_new: () => frame.addObject("vec", []),
    vec_put: (vec, index, item) => spliceVec(vec, decodeU32(index), 1, item),
    vec_get: (vec, index) => encodeItem(getItems(vec), decodeU32(index)),
    vec_del: (vec, index) => spliceVec(vec, decodeU32(index), 1),
    vec_len: (vec) => encodeU32(getItems(vec).length),
    vec_push_front: (vec, item) => spliceVec(vec, 0, 0, item),
    vec_pop_front: (vec) => spliceVec(vec, 0, 1),
    vec_push_back: (vec, item) => spliceVec(vec, getItems(vec).length, 0, item),
    vec_pop_back: (vec) => spliceVec(vec, getItems(vec).length - 1, 1),
    vec_front: (vec) => encodeItem(getItems(vec), 0),
    vec_back: (vec) => encodeItem(getItems(vec), getItems(vec).length - 1),
    vec_insert: (vec, index, item) => spliceVec(vec, decodeU32(index), 0, item),
    vec_append: (first, second) => frame.addObject("vec", getItems(first).concat(getItems(second))),
    vec_slice(vec, start, end) {
      const items = getItems(vec);
      return frame.addObject("vec", items.slice(...getRange(decodeU32(start), decodeU32(end), items.length)));
    },
    vec_first_index_of: (vec, item) => findItem("findIndex", vec, item),
    vec_last_index_of: (vec, item) => findItem("findLastIndex", vec, item),
    vec_binary_search(vec, item) {
      const items = getItems(vec);
      const { index, isFound } = searchSortedValues(
        items.length,
        (position) => items[position],
        frame.decodeValue(item),
      );
      return (BigInt(isFound) << 32n) | BigInt(index);
    },
    vec_new_from_linear_memory: (offset, count) =>
      frame.addObject("vec", frame.readValues(decodeU32(offset), decodeU32(count))),
    vec_unpack_to_linear_memory(vec, offset, count) {
      if (getItems(vec).length !== decodeU32(count)) throw new HostError("the vec has an unexpected length");
      frame.writeValues(decodeU32(offset), getItems(vec));
      return VOID_VAL;
    },
  };
}

export function createMapFunctions(frame: Frame): HostFunctions {
  const getEntries = (map: Val): readonly MapEntry[] => frame.getContent(map, "map");
  function searchKey(map: Val, key: Val): { index: number; isFound: boolean } {
    const entries = getEntries(map);
    return searchSortedValues(entries.length, (index) => entries[index][0], frame.decodeValue(key));
  }
  function getKeyIndex(map: Val, key: Val): number {
    const { index, isFound } = searchKey(map, key);
    if (!isFound) throw new HostError("the map lacks the key");
    return index;
  }
  function readFieldNames(offset: Val, count: Val): string[] {
    const names = frame.readSlices(decodeU32(offset), decodeU32(count));
    if (names.some((name, index) => index > 0 && names[index - 1] >= name))
      throw new HostError("map keys are not in ascending order");
    return names;
  }
  function readEntries(keysOffset: Val, valuesOffset: Val, count: Val): MapEntry[] {
    const values = frame.readValues(decodeU32(valuesOffset), decodeU32(count));
    return readFieldNames(keysOffset, count).map((name, index) => [
      createValue("symbol", checkSymbol(name)),
      values[index],
    ]);
  }
  /** A sparse map may lack fields, which are read as void, and may have additional ones. */
  function unpackMap(isSparse: boolean, map: Val, keysOffset: Val, valuesOffset: Val, count: Val): Val {
    const entries = getEntries(map);
    const values = readFieldNames(keysOffset, count).map(
      (name) => entries.find(([key]) => key.content === name)?.[1] ?? (isSparse ? VOID : undefined),
    );
    const hasFields = isSparse || (entries.length === values.length && !values.includes(undefined));
    if (!hasFields || entries.some(([key]) => key.type !== "symbol"))
      throw new HostError("the map has unexpected keys");
    frame.writeValues(decodeU32(valuesOffset), values as Value[]);
    return VOID_VAL;
  }
  const getColumn = (map: Val, column: 0 | 1): Value[] => getEntries(map).map((entry) => entry[column]);
  return {
    map_new: () => frame.addObject("map", []),
    map_put(map, key, value) {
      const { index, isFound } = searchKey(map, key);
      const entry: MapEntry = [frame.decodeValue(key), frame.decodeValue(value)];
      return frame.addObject("map", getEntries(map).toSpliced(index, Number(isFound), entry));
    },
    map_get: (map, key) => frame.encodeValue(getEntries(map)[getKeyIndex(map, key)][1]),
    map_del: (map, key) => frame.addObject("map", getEntries(map).toSpliced(getKeyIndex(map, key), 1)),
    map_len: (map) => encodeU32(getEntries(map).length),
    map_has: (map, key) => encodeBoolean(searchKey(map, key).isFound),
    map_key_by_pos: (map, index) => frame.encodeValue(getItem(getEntries(map), decodeU32(index))[0]),
    map_val_by_pos: (map, index) => frame.encodeValue(getItem(getEntries(map), decodeU32(index))[1]),
    map_keys: (map) => frame.addObject("vec", getColumn(map, 0)),
    map_values: (map) => frame.addObject("vec", getColumn(map, 1)),
    map_new_from_linear_memory: (keys, values, count) => frame.addObject("map", readEntries(keys, values, count)),
    map_unpack_to_linear_memory: (map, keys, values, count) => unpackMap(false, map, keys, values, count),
    sparse_map_new_from_linear_memory(keys, values, count) {
      const entries = readEntries(keys, values, count).filter(([, value]) => value.type !== "void");
      return frame.addObject("map", entries);
    },
    sparse_map_unpack_to_linear_memory: (map, keys, values, count) => unpackMap(true, map, keys, values, count),
  };
}

export function createBufferFunctions(frame: Frame): HostFunctions {
  const getBytes = (bytes: Val): string => frame.getContent(bytes, "bytes");
  const readBytes = (offset: Val, length: Val): string => frame.readBytes(decodeU32(offset), decodeU32(length));
  const encodeByte = (bytes: string, index: number): Val => encodeU32(getItem(bytes, index).charCodeAt(0));
  /** Replaces `deleteCount` bytes from `index` with `byte`, if it is given. */
  function spliceBytes(val: Val, index: number, deleteCount: number, byte?: Val): Val {
    const bytes = getBytes(val);
    const start = checkIndex(index, bytes.length - deleteCount);
    if (byte !== undefined && decodeU32(byte) > 0xff) throw new HostError("a byte must be at most 255");
    const inserted = byte === undefined ? "" : String.fromCharCode(decodeU32(byte));
    return frame.addObject("bytes", bytes.slice(0, start) + inserted + bytes.slice(start + deleteCount));
  }
  const functions: HostFunctions = {
    bytes_copy_from_linear_memory(val, index, offset, length) {
      const [bytes, start, copied] = [getBytes(val), decodeU32(index), readBytes(offset, length)];
      return frame.addObject(
        "bytes",
        bytes.slice(0, start).padEnd(start, "\0") + copied + bytes.slice(start + copied.length),
      );
    },
    bytes_new_from_linear_memory: (offset, length) => frame.addObject("bytes", readBytes(offset, length)),
    bytes_new: () => frame.addObject("bytes", ""),
    bytes_put: (bytes, index, byte) => spliceBytes(bytes, decodeU32(index), 1, byte),
    bytes_get: (bytes, index) => encodeByte(getBytes(bytes), decodeU32(index)),
    bytes_del: (bytes, index) => spliceBytes(bytes, decodeU32(index), 1),
    bytes_push: (bytes, byte) => spliceBytes(bytes, getBytes(bytes).length, 0, byte),
    bytes_pop: (bytes) => spliceBytes(bytes, getBytes(bytes).length - 1, 1),
    bytes_front: (bytes) => encodeByte(getBytes(bytes), 0),
    bytes_back: (bytes) => encodeByte(getBytes(bytes), getBytes(bytes).length - 1),
    bytes_insert: (bytes, index, byte) => spliceBytes(bytes, decodeU32(index), 0, byte),
    bytes_append: (first, second) => frame.addObject("bytes", getBytes(first) + getBytes(second)),
    bytes_slice(val, start, end) {
      const bytes = getBytes(val);
      return frame.addObject("bytes", bytes.slice(...getRange(decodeU32(start), decodeU32(end), bytes.length)));
    },
    string_new_from_linear_memory: (offset, length) => frame.addObject("string", readBytes(offset, length)),
    symbol_new_from_linear_memory: (offset, length) =>
      frame.addObject("symbol", checkSymbol(readBytes(offset, length))),
    symbol_index_in_linear_memory(symbol, offset, count) {
      const index = frame.readSlices(decodeU32(offset), decodeU32(count)).indexOf(frame.getContent(symbol, "symbol"));
      if (index === -1) throw new HostError("the symbol is not among the expected symbols");
      return encodeU32(index);
    },
    string_to_bytes: (string) => frame.addObject("bytes", frame.getContent(string, "string")),
    bytes_to_string: (bytes) => frame.addObject("string", getBytes(bytes)),
  };
  for (const type of ["bytes", "string", "symbol"] as const) {
    functions[`${type}_len`] = (val) => encodeU32(frame.getContent(val, type).length);
    functions[`${type}_copy_to_linear_memory`] = (val, index, offset, length) => {
      const [bytes, start] = [frame.getContent(val, type), decodeU32(index)];
      frame.writeBytes(decodeU32(offset), bytes.slice(...getRange(start, start + decodeU32(length), bytes.length)));
      return VOID_VAL;
    };
  }
  return functions;
}
