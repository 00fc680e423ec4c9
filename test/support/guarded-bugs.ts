/** Bugs behind realistic conditions. Each corrupts a different output field, so that a finding identifies the bug. */

export const ORDER_SCHEMA = {
  type: "object",
  required: ["user", "lines"],
  properties: {
    user: {
      type: "object",
      required: ["id"],
      properties: {
        id: { type: "integer" },
        role: { type: "string" },
        email: { type: "string" },
        profile: {
          type: "object",
          properties: {
            locale: { type: "string" },
            age: { type: "integer", minimum: 0 },
            flags: { type: "array", items: { type: "string" } },
          },
        },
      },
    },
    lines: {
      type: "array",
      items: {
        type: "object",
        required: ["kind"],
        properties: {
          kind: { type: "string" },
          qty: { type: "integer" },
          price: { type: "number" },
          opts: { type: "object" },
        },
      },
    },
    currency: { type: "string" },
    meta: { type: "object", additionalProperties: { type: "string" } },
    channel: { type: "string" },
    ts: { type: "integer" },
  },
};

/** Eight bugs behind condition chains, named constants, helper functions, a switch and early returns. */
export const FAULTY_TOTALS = `const STAFF = ["auditor", "treasurer"];
const LEAP = 1709164800;
const BULK = 4380;
const LIMITS = { young: 17, old: 112 };
const isInternal = (email) => email.endsWith("@corp.example");
function isYen(order) { return order.currency === "JPY"; }
export default function (order) {
  const out = { n: order.lines.length };
  const { user, meta = {} } = order;
  if (user.role === "admin" && user.id === 90417 && order.channel === "kiosk" && order.ts === LEAP) out.fee_chain = 1;
  if (STAFF.includes(user.role) && user.email && isInternal(user.email) && isYen(order)) out.fee_helpers = 1;
  for (const line of order.lines) {
    switch (line.kind) {
      case "book": out.n += 1; break;
      case "voucher":
        if (line.qty === BULK) { if (line.price === 19.99) out.fee_switch = 1; }
        break;
      case "bundle":
        if (line.opts?.wrap === "linen" && line.opts.size === 731) out.fee_freekeys = 1;
        break;
    }
  }
  const age = user.profile?.age;
  const locale = user.profile?.locale;
  if (age === LIMITS.old) { if (locale === "tr-TR") { if (user.profile.flags?.includes("beta")) out.fee_locals = 1; } }
  if (meta.source === "import" && meta.batch?.startsWith("Q3-") && order.channel === "edi") out.fee_meta = 1;
  const gifts = order.lines.filter((l) => l.kind === "gift");
  if (gifts.length >= 3 && user.id === 5150 && order.currency === "CHF") out.fee_count = 1;
  if (order.channel !== "partner") return out;
  if (order.ts !== 946684799) return out;
  if (user.email !== "root@localhost") return out;
  out.fee_guards = 1;
  return out;
}
`;

export const JOB_SCHEMA = {
  type: "object",
  required: ["owner", "ttl", "limit"],
  properties: {
    owner: { type: "string" },
    ttl: { type: "integer" },
    limit: { type: "integer" },
    offset: { type: "integer" },
  },
};

/** Four bugs triggered by values that do not appear as literals in the source. */
export const FAULTY_PLANS = `const DAY = 60 * 60 * 24;
const TIERS = { platinum: 3, obsidian: 9 };
export default function ({ owner, ttl, limit, offset }) {
  const out = {};
  if (ttl === DAY * 7 && limit === 0xbeef && owner === "cron") out.fee_computed = 1;
  if (limit + offset === 77777 && offset > 5000 && limit > 6000 && owner === "pager") out.fee_sum = 1;
  if (/^v\\d+\\.beta$/.test(owner) && ttl === 808 && limit === -17) out.fee_regex = 1;
  if (TIERS[owner] === 9 && ttl === 3333 && offset === 12) out.fee_table = 1;
  return out;
}
`;

export function removeBugs(faultySource: string): string {
  return faultySource.replace(/out\.fee_\w+ = 1/g, "void 0");
}

export function getCorruptedFields(faultySource: string): string[] {
  return faultySource.match(/fee_\w+/g) ?? [];
}
