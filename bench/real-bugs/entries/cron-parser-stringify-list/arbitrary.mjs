import * as fc from "fast-check";
import { concatenateParts, joinItems, makeOptional } from "../../shared/arbitraries.mjs";

function createField(min, max) {
  const value = fc.integer({ min, max });
  const range = fc.tuple(value, value).map((bounds) => bounds.toSorted((left, right) => left - right).join("-"));
  const step = makeOptional(concatenateParts("/", fc.integer({ min: 1, max })));
  return fc.oneof(concatenateParts("*", step), joinItems(fc.oneof(value, concatenateParts(range, step)), ",", 4));
}

export default concatenateParts(
  makeOptional(concatenateParts(createField(0, 59), " ")),
  createField(0, 59),
  " ",
  createField(0, 23),
  " ",
  createField(1, 31),
  " ",
  createField(1, 12),
  " ",
  createField(0, 7),
);
