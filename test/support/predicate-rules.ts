/** Each rule of the predicate semantics, with the outcome that the format's definition gives it. */
import {
  actor,
  allOf,
  anyOf,
  arithmetic,
  comparison,
  delta,
  equal,
  expiry,
  field,
  input,
  inRange,
  ledgerSequence,
  literal,
  member,
  not,
  oneOf,
  read,
  sum,
  unchanged,
} from "../../generators/estamora/syntax.js";
import {
  COMPARISONS,
  type Predicate,
  type PredicateCase,
  type ValueExpr,
} from "../../src/contracts/estamora/expressions.js";

const MAX = "170141183460469231731687303715884105727";
const MIN = "-170141183460469231731687303715884105728";
const PAST_MAX = "170141183460469231731687303715884105728";
const PAST_MIN = "-170141183460469231731687303715884105729";

const allowances = (amount) => [
  { from: "alice", spender: "bob", amount, live_until_ledger: 100 },
  { from: "alice", spender: "carol", amount: "20", live_until_ledger: 99 },
  { from: "carol", spender: "bob", amount: "300" },
];
const views = {
  yes: { bool: true },
  none: null,
  owner: { address: "alice" },
  list: { sequence: [{ integer: "1" }] },
  info: { record: { size: { integer: "3" }, gap: null } },
  max: { integer: MAX },
};
const before = {
  balances: { alice: "10", bob: "5" },
  ledger_sequence: 100,
  allowances: allowances("4"),
  views: {
    ...views,
    old: { integer: "1" },
    digits: { text: "1" },
    soured: { text: "1" },
    healed: { text: "x" },
    rising: { integer: "-1" },
    falling: { integer: "0" },
  },
};
const after = {
  balances: { alice: "7", bob: "8" },
  ledger_sequence: 100,
  allowances: allowances("1"),
  views: {
    ...views,
    young: { integer: "1" },
    digits: { text: "2" },
    soured: { text: "x" },
    healed: { text: "1" },
    rising: { integer: MAX },
    falling: { integer: MIN },
  },
};

export function caseOf(predicate: Predicate, changes: Partial<PredicateCase> = {}): PredicateCase {
  return { predicate, inputs: {}, before, after, ...changes };
}

const expr = (value): ValueExpr => (typeof value === "object" && value !== null ? value : literal(value));
const math = (op, ...operands) => arithmetic(op, ...operands.map(expr));
const balance = (name) => read("balance", actor(name));
const allowance = (from, spender) => read("allowance", actor(from), actor(spender));
const holding = (...amounts) => ({
  after: { ...after, balances: Object.fromEntries(amounts.map((amount, index) => [`a${index}`, amount])) },
});
const nested = (levels, inner): ValueExpr => (levels === 0 ? inner : math("+", nested(levels - 1, inner), 0));
const BROKEN = input("missing");
const HELD = equal(literal(1), literal(1));
const VIOLATED = equal(literal(1), literal(2));
const ERROR = equal(BROKEN, literal(1));

/** Outcomes of the six comparisons, in the order of `COMPARISONS`. */
const ROWS = { less: "vhhhvv", equal: "hvvhvh", greater: "vhvvhh", incomparable: "vhvvvv" };
const FLIPPED = { less: "greater", equal: "equal", greater: "less", incomparable: "incomparable" };
const ORDERS = [
  ["9", "less", "10"],
  ["-2", "less", -1],
  [5, "equal", "5"],
  ["0", "equal", 0],
  ["9007199254740992", "less", "9007199254740993"],
  [MAX, "equal", read("max")],
  [MIN, "less", 0],
  ...[
    "-0",
    "+1",
    "01",
    "-01",
    "1.0",
    "1e3",
    "",
    " 1",
    "1 ",
    "1\n",
    "0x1",
    "-",
    "１",
    PAST_MAX,
    PAST_MIN,
    `${MAX}0`,
    true,
    null,
    actor("10"),
  ].map((value) => [value, "incomparable", 1]),
  [PAST_MAX, "less", "2"],
  [false, "less", true],
  ["true", "equal", read("yes")],
  ["false", "equal", false],
  ["false", "less", true],
  [true, "equal", true],
  ["True", "incomparable", true],
  ["x", "incomparable", false],
  [actor("true"), "incomparable", true],
  [actor("false"), "incomparable", false],
  ["a", "less", "ab"],
  ["B", "less", "a"],
  ["\uffff", "less", "\u{10000}"],
  ["e\u0301", "less", "\u00e9"],
  ["11", "less", "1x"],
  ["1x", "less", "8"],
  [actor("alice"), "equal", "alice"],
  [actor("alice"), "less", actor("bob")],
  [read("owner"), "equal", actor("alice")],
  [actor("10"), "less", "9"],
  [null, "equal", read("none")],
  [null, "incomparable", ""],
  [null, "incomparable", false],
  [read("info"), "incomparable", read("info")],
  [read("list"), "incomparable", read("list")],
  [4.0, "incomparable", "x"],
  ["4", "less", "x"],
  [0.25, "less", "x"],
  [-0, "incomparable", 0],
  [math("+", "1", "1"), "incomparable", "x"],
] as const;

const VALUES = [
  [literal(3e25), "30000000000000000000000000"],
  [literal(2 ** 60), "1152921504606847000"],
  [literal(9007199254740993n), "9007199254740992"],
  [literal(0.25), "0.25"],
  [literal(-12.5), "-12.5"],
  [literal(1.5e-7), "0.00000015"],
  [literal(0.1), "0.1"],
  [literal(-0), "-0"],
  [literal(1e39), `1${"0".repeat(39)}`],
  [balance("alice"), 7],
  [balance("dave"), 0],
  [balance("constructor"), 0],
  [read("balance", read("owner")), 7],
  [allowance("alice", "bob"), 1],
  [allowance("bob", "alice"), 0],
  [allowance("alice", "carol"), 0],
  [allowance("carol", "bob"), 300],
  [sum("balances"), 15],
  [sum("allowances"), 301],
  [sum("balances"), 0, holding()],
  [sum("balances"), MAX, holding(MAX, "-1", "1")],
  [field(read("info"), "size"), 3],
  [field(read("info"), "gap"), null],
  [ledgerSequence(), 100],
  [read("young"), 1],
  [expiry(actor("alice"), actor("bob")), 100],
  [expiry(actor("alice"), actor("carol")), 99],
  [expiry(actor("carol"), actor("bob")), null],
  [expiry(actor("bob"), actor("alice")), null],
  [member(), "a", { member: { text: "a" } }],
  [member(), null, { member: null }],
  [input("a"), 7, { inputs: { a: input("b"), b: balance("alice"), unused: BROKEN } }],
  [math("+", 1, "2", 4), 7],
  [math("-", 10, 3, 2), 5],
  [math("*", -2, 3, 4), -24],
  [math("/", 100, 5, 2), 10],
  [math("/", -7, 2), -3],
  [math("/", 7, -2), -3],
  [math("/", 0, 5), 0],
  [math("+", MAX, 0), MAX],
  [math("-", -1, MAX), MIN],
  [math("*", 5, 0), 0],
  [nested(20, literal(1)), 1],
  [nested(19, balance("alice")), 7],
  [nested(19, field(read("info"), "size")), 3],
  [nested(19, expiry(actor("alice"), actor("bob"))), 100],
  [nested(19, input("a")), 1, { inputs: { a: literal(1) } }],
] as const;

const ERRORS = [
  [BROKEN],
  [input("constructor")],
  [input("__proto__")],
  [input("a"), { inputs: { a: input("a") } }],
  [member()],
  [read("balance")],
  [read("balance", literal("alice"))],
  [read("balance", literal(null))],
  [read("balance", actor("alice"), actor("bob"))],
  [read("balance", BROKEN)],
  [read("allowance", actor("alice"))],
  [read("allowance", actor("alice"), literal("bob"))],
  [read("allowance", actor("alice"), actor("bob"), actor("bob"))],
  [read("old")],
  [read("constructor")],
  [read("yes", literal(1))],
  [read("yes"), { after: { balances: {}, ledger_sequence: 100, allowances: allowances("1") } }],
  [sum("supply")],
  [sum("balances"), holding(MAX, "1", "-1")],
  [sum("balances"), holding(MIN, "-1")],
  [field(read("info"), "other")],
  [field(read("info"), "constructor")],
  [field(read("list"), "length")],
  [field(literal(null), "size")],
  [field(BROKEN, "size")],
  [expiry(literal("alice"), actor("bob"))],
  [expiry(actor("alice"), literal("bob"))],
  [expiry(actor("alice"), BROKEN)],
  [math("+", MAX, 1, -1)],
  [math("-", MIN, 1)],
  [math("*", MAX, 2, 0)],
  [math("/", 1, 0)],
  [math("/", MIN, -1)],
  [math("+", 1, "01")],
  [math("+", true, 1)],
  [math("-", PAST_MAX, 1)],
  [math("*", 0, BROKEN)],
  [nested(21, literal(1))],
  [nested(20, balance("alice"))],
  [nested(20, field(read("info"), "size"))],
  [nested(20, expiry(actor("alice"), actor("bob")))],
  [nested(20, input("a")), { inputs: { a: literal(1) } }],
] as const;

const range = (...operands) => inRange(expr(operands[0]), expr(operands[1]), expr(operands[2]));
const move = (target, direction, by?) => delta(target, direction, by === undefined ? undefined : expr(by));
const [falls, rises, stays] = [balance("alice"), balance("bob"), balance("dave")];

const PREDICATES = {
  held: [
    oneOf(literal(2), literal(1), literal("2")),
    range(1, 1, 1),
    range(2, 1, 3),
    range(2, 1, null),
    range(2, 1, PAST_MAX),
    unchanged(stays),
    unchanged(read("owner")),
    unchanged(literal(null)),
    move(rises, "increase"),
    move(falls, "decrease"),
    move(stays, "unchanged"),
    move(read("digits"), "increase", "1"),
    move(read("rising"), "increase"),
    move(rises, "increase", 3),
    move(falls, "decrease", 3),
    move(falls, "increase", -3),
    move(rises, "decrease", -3),
    move(stays, "increase", 0),
    move(stays, "decrease", 0),
    move(stays, "unchanged", 0),
    move(rises, "increase", math("-", rises, 5)),
    move(read("digits"), "increase", read("young")),
    move(read("falling"), "increase", MIN),
    allOf(HELD, HELD),
    allOf(),
    anyOf(VIOLATED, HELD),
    anyOf(HELD, HELD),
    not(VIOLATED),
    allOf(not(unchanged(falls)), equal(falls, literal(7))),
    Array.from({ length: 30 }).reduce<Predicate>((inner) => allOf(inner), HELD),
  ],
  violated: [
    oneOf(literal(2), literal(1), literal(3)),
    oneOf(literal(2)),
    oneOf(read("info"), read("info")),
    range(0, 1, 3),
    range(4, 1, 3),
    range(2, null, 3),
    range(2, 3, 1),
    unchanged(falls),
    unchanged(rises),
    unchanged(read("info")),
    move(falls, "increase"),
    move(stays, "increase"),
    move(rises, "decrease"),
    move(stays, "decrease"),
    move(rises, "unchanged"),
    move(falls, "unchanged"),
    move(rises, "increase", 2),
    move(rises, "decrease", 3),
    move(falls, "increase", 3),
    move(stays, "unchanged", 1),
    move(rises, "unchanged", 0),
    move(rises, "unchanged", 3),
    move(read("rising"), "decrease", MIN),
    move(read("rising"), "increase", MIN),
    move(read("falling"), "decrease", MIN),
    allOf(HELD, VIOLATED),
    anyOf(VIOLATED, VIOLATED),
    anyOf(),
    not(HELD),
  ],
  error: [
    comparison("not_equal", literal(1), BROKEN),
    oneOf(literal(1), literal(1), BROKEN),
    oneOf(BROKEN),
    range(0, 1, BROKEN),
    unchanged(read("old")),
    unchanged(read("young")),
    move(read("young"), "increase"),
    move(read("soured"), "unchanged"),
    move(read("healed"), "increase"),
    move(rises, "increase", "x"),
    move(rises, "increase", read("old")),
    allOf(VIOLATED, ERROR),
    anyOf(HELD, ERROR),
    anyOf(ERROR, HELD),
    not(ERROR),
  ],
};

function orderRules(left, order, right) {
  return COMPARISONS.map((kind, index) => ({
    input: caseOf(comparison(kind, expr(left), expr(right))),
    outcome: ROWS[order][index] === "h" ? "held" : "violated",
  }));
}

export const RULES: Record<string, { input: PredicateCase; outcome: string }[]> = {
  "the order of values": ORDERS.flatMap(([left, order, right]) => [
    ...orderRules(left, order, right),
    ...orderRules(right, FLIPPED[order], left),
  ]),
  "the values of expressions": VALUES.map(([left, right, changes]) => ({
    input: caseOf(equal(left, literal(right)), changes),
    outcome: "held",
  })),
  "the errors of expressions": ERRORS.map(([left, changes]) => ({
    input: caseOf(equal(left, literal(0)), changes),
    outcome: "error",
  })),
  "the outcomes of predicates": [
    ...Object.entries(PREDICATES).flatMap(([outcome, predicates]) =>
      predicates.map((predicate) => ({ input: caseOf(predicate), outcome })),
    ),
    { input: caseOf(move(input("a"), "decrease", 3), { inputs: { a: falls } }), outcome: "held" },
  ],
};
