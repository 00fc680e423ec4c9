import { defineConfig, defineSuite } from "quarrel";
import fast from "./fast.js";
import reference, { type Order } from "./reference.js";

export default defineConfig({
  suites: [defineSuite<Order, number>({ name: "totals", schema: "order.json", subjects: { fast }, reference })],
});
