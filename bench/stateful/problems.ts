/** Ten data structures, each with one bug that only a sequence of calls reveals. */
import { createInteger, INTEGER_KEY, type Problem, STRING_KEY, VALUE } from "./problem.ts";

const deque: Problem = {
  name: "deque grows without unwrapping",
  parameters: [],
  methods: { push: [VALUE], shift: [], pop: [], size: [] },
  createFactory: (hasBug) => () => {
    let slots = new Array<number>(8).fill(0);
    let [head, length] = [0, 0];
    return {
      push(item: number) {
        if (length === slots.length) {
          const start = hasBug ? 0 : head;
          slots = [...slots.slice(start), ...slots.slice(0, start), ...slots.map(() => 0)];
          head = 0;
        }
        slots[(head + length++) % slots.length] = item;
      },
      shift() {
        if (length === 0) return null;
        const item = slots[head];
        head = (head + 1) % slots.length;
        length--;
        return item;
      },
      pop: () => (length === 0 ? null : slots[(head + --length) % slots.length]),
      size: () => length,
    };
  },
};

const lruCache: Problem = {
  name: "LRU update keeps the old recency",
  parameters: [createInteger(3, 8)],
  methods: { set: [STRING_KEY, VALUE], get: [STRING_KEY], delete: [STRING_KEY], size: [] },
  createFactory: (hasBug) => (capacity: number) => {
    const entries = new Map<string, number>();
    return {
      set(key: string, value: number) {
        if (!hasBug) entries.delete(key);
        entries.set(key, value);
        if (entries.size > capacity) entries.delete(entries.keys().next().value as string);
      },
      get(key: string) {
        const value = entries.get(key);
        if (value !== undefined && entries.delete(key)) entries.set(key, value);
        return value ?? null;
      },
      delete: (key: string) => entries.delete(key),
      size: () => entries.size,
    };
  },
};

const hashSet: Problem = {
  name: "open addressing deletes without a tombstone",
  parameters: [],
  methods: { add: [INTEGER_KEY], delete: [INTEGER_KEY], has: [INTEGER_KEY] },
  createFactory: (hasBug) => () => {
    const slots: (number | undefined)[] = [];
    const findSlot = (key: number): number => {
      let index = Math.imul(key, 0x9e3779b1) >>> 26;
      while (slots[index] !== undefined && slots[index] !== key) index++;
      return index;
    };
    return {
      add(key: number) {
        slots[findSlot(key)] = key;
      },
      delete(key: number) {
        const index = findSlot(key);
        if (slots[index] === key) slots[index] = hasBug ? undefined : -1;
      },
      has: (key: number) => slots[findSlot(key)] === key,
    };
  },
};

const heap: Problem = {
  name: "heap removal never sifts up",
  parameters: [],
  methods: { push: [INTEGER_KEY], pop: [], remove: [INTEGER_KEY], peek: [] },
  createFactory: (hasBug) => () => {
    const items: number[] = [];
    const swapItems = (left: number, right: number): number => {
      [items[left], items[right]] = [items[right], items[left]];
      return right;
    };
    const siftUp = (start: number): void => {
      for (let index = start; index > 0 && items[index] < items[(index - 1) >> 1];)
        index = swapItems(index, (index - 1) >> 1);
    };
    const removeItemAt = (start: number): number | null => {
      if (start < 0 || start >= items.length) return null;
      swapItems(start, items.length - 1);
      const removed = items.pop() as number;
      if (!hasBug) siftUp(start);
      for (let index = start; ;) {
        const child = 2 * index + (items[2 * index + 2] < items[2 * index + 1] ? 2 : 1);
        if (!(items[child] < items[index])) return removed;
        index = swapItems(index, child);
      }
    };
    return {
      push: (item: number) => siftUp(items.push(item) - 1),
      pop: () => removeItemAt(0),
      remove: (item: number) => removeItemAt(items.indexOf(item)),
      peek: () => items[0] ?? null,
    };
  },
};

interface TreeNode {
  key: number;
  left?: TreeNode;
  right?: TreeNode;
}

const searchTree: Problem = {
  name: "tree deletion loses the successor's subtree",
  parameters: [],
  methods: { insert: [INTEGER_KEY], delete: [INTEGER_KEY], has: [INTEGER_KEY] },
  createFactory: (hasBug) => () => {
    let root: TreeNode | undefined;
    const insertKey = (node: TreeNode | undefined, key: number): TreeNode => {
      if (node && key < node.key) node.left = insertKey(node.left, key);
      if (node && key > node.key) node.right = insertKey(node.right, key);
      return node ?? { key };
    };
    const deleteKey = (node: TreeNode | undefined, key: number): TreeNode | undefined => {
      if (!node) return node;
      if (key < node.key) node.left = deleteKey(node.left, key);
      else if (key > node.key) node.right = deleteKey(node.right, key);
      else if (!node.left || !node.right) return node.left ?? node.right;
      else {
        let [parent, successor] = [node, node.right];
        while (successor.left) [parent, successor] = [successor, successor.left];
        node.key = successor.key;
        if (parent === node) parent.right = successor.right;
        else parent.left = hasBug ? undefined : successor.right;
      }
      return node;
    };
    const hasKey = (node: TreeNode | undefined, key: number): boolean =>
      node !== undefined && (node.key === key || hasKey(key < node.key ? node.left : node.right, key));
    return {
      insert(key: number) {
        root = insertKey(root, key);
      },
      delete(key: number) {
        root = deleteKey(root, key);
      },
      has: (key: number) => hasKey(root, key),
    };
  },
};

const history: Problem = {
  name: "saved marker is not shifted when the history is trimmed",
  parameters: [],
  methods: { edit: [VALUE], undo: [], redo: [], save: [], isDirty: [] },
  createFactory: (hasBug) => () => {
    const states = [0];
    let [cursor, savedIndex] = [0, 0];
    return {
      edit(state: number) {
        if (savedIndex > cursor) savedIndex = -1;
        states.splice(++cursor, Infinity, state);
        if (states.length <= 16) return;
        states.shift();
        cursor--;
        if (!hasBug) savedIndex--;
      },
      undo: () => (cursor > 0 ? states[--cursor] : null),
      redo: () => (cursor < states.length - 1 ? states[++cursor] : null),
      save() {
        savedIndex = cursor;
      },
      isDirty: () => savedIndex !== cursor,
    };
  },
};

const intervalSet: Problem = {
  name: "interval insertion merges at most two neighbors",
  parameters: [],
  methods: { add: [INTEGER_KEY, createInteger(1, 100)], remove: [INTEGER_KEY, createInteger(1, 100)], count: [] },
  createFactory: (hasBug) => () => {
    let intervals: number[][] = [];
    return {
      add(start: number, length: number) {
        const overlapping = intervals.filter(([from, to]) => from <= start + length && to >= start);
        const merged = hasBug ? overlapping.slice(0, 2) : overlapping;
        const bounds = [start, start + length, ...merged.flat()];
        intervals = [
          ...intervals.filter((interval) => !merged.includes(interval)),
          [Math.min(...bounds), Math.max(...bounds)],
        ];
      },
      remove(start: number, length: number) {
        intervals = intervals
          .flatMap(([from, to]) => [
            [from, Math.min(to, start)],
            [Math.max(from, start + length), to],
          ])
          .filter(([from, to]) => from < to);
      },
      count: () => intervals.length,
    };
  },
};

const expiringCache: Problem = {
  name: "timer of a deleted entry evicts its replacement",
  parameters: [],
  methods: {
    set: [STRING_KEY, createInteger(1, 1000)],
    delete: [STRING_KEY],
    has: [STRING_KEY],
    advance: [createInteger(0, 1000)],
  },
  createFactory: (hasBug) => () => {
    const keys = new Set<string>();
    let timers: { key: string; time: number }[] = [];
    let now = 0;
    const cancelTimers = (key: string): void => {
      timers = timers.filter((timer) => timer.key !== key);
    };
    return {
      set(key: string, lifetime: number) {
        if (keys.has(key)) cancelTimers(key);
        keys.add(key);
        timers.push({ key, time: now + lifetime });
      },
      delete(key: string) {
        if (keys.delete(key) && !hasBug) cancelTimers(key);
      },
      has: (key: string) => keys.has(key),
      advance(duration: number) {
        now += duration;
        for (const { key, time } of timers) if (time <= now) keys.delete(key);
        timers = timers.filter(({ time }) => time > now);
      },
    };
  },
};

const HANDLE = { ...createInteger(0, 1e9), pool: "open" };

const handleTable: Problem = {
  name: "stale handle closes the slot's next owner",
  parameters: [],
  methods: { open: [VALUE], read: [HANDLE], close: [HANDLE] },
  createFactory: (hasBug) => () => {
    const slots: ({ handle: number; value: number } | undefined)[] = [];
    let generation = 4711;
    return {
      open(value: number) {
        const index = slots.includes(undefined) ? slots.indexOf(undefined) : slots.length;
        slots[index] = { handle: generation++ * 4096 + index, value };
        return slots[index].handle;
      },
      read: (handle: number) => (slots[handle % 4096]?.handle === handle ? slots[handle % 4096]?.value : null),
      close(handle: number) {
        const slot = slots[handle % 4096];
        const isIssued = handle >= 4711 * 4096 && handle < generation * 4096;
        if (slot && (hasBug ? isIssued : slot.handle === handle)) slots[handle % 4096] = undefined;
      },
    };
  },
};

interface TrieNode {
  isWord?: boolean;
  readonly children: Map<string, TrieNode>;
}

const trie: Problem = {
  name: "trie deletion prunes a shorter word",
  parameters: [],
  methods: { add: [STRING_KEY], delete: [STRING_KEY], has: [STRING_KEY] },
  createFactory: (hasBug) => () => {
    const root: TrieNode = { children: new Map() };
    const deleteWord = (node: TrieNode, word: string): boolean => {
      const child = node.children.get(word[0]);
      if (word === "") node.isWord = false;
      else if (!child || !deleteWord(child, word.slice(1))) return false;
      else node.children.delete(word[0]);
      return node.children.size === 0 && (hasBug || !node.isWord);
    };
    return {
      add(word: string) {
        const addChild = (node: TrieNode, letter: string): TrieNode =>
          node.children.getOrInsertComputed(letter, () => ({ children: new Map() }));
        [...word].reduce(addChild, root).isWord = true;
      },
      delete(word: string) {
        deleteWord(root, word);
      },
      has: (word: string) =>
        [...word].reduce<TrieNode | undefined>((node, letter) => node?.children.get(letter), root)?.isWord === true,
    };
  },
};

export const PROBLEMS = [
  deque,
  lruCache,
  hashSet,
  heap,
  searchTree,
  history,
  intervalSet,
  expiringCache,
  handleTable,
  trie,
];
