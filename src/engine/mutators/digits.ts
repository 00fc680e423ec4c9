/** Edits of a number inside a string. */
import type { Random } from "../../core/random.ts";

const BOUNDARY_INTEGERS = [0, 1, 9, 10, 99, 100, 255, 256, 1000, 65535, 65536, 2 ** 31, 2 ** 32, 2 ** 53, 1e20];

/** `pickNumber` returns a constant of the subject. */
export function editDigits(digits: string, { random, pickNumber }: { random: Random; pickNumber(): number }): string {
  const choice = random.nextIntBelow(12);
  if (choice === 0) {
    const exponent = `${random.pickItem(["e", "E", "e-", "e+"])}${random.pickItem([0, 1, 3, 7, 16, 21, 308, 999])}`;
    return random.pickItem([`-${digits}`, `+${digits}`, `0${digits}`, `0x${digits}`, `.${digits}`, digits + exponent]);
  }
  if (choice === 1) return `${digits}.${random.pickItem(["", "0", "5", "50", "001", "999", "9999999999999999"])}`;
  if (choice === 2) return digits.repeat(random.pickItem([2, 3, 8, 20]));
  const value = Number(digits.slice(0, 15));
  const edited =
    choice < 5
      ? value + random.pickItem([1, -1, 2, -2])
      : choice < 7
        ? random.nextIntBelow(choice === 5 ? 3 : 10)
        : choice < 9
          ? random.nextIntBelow(choice === 7 ? 10 ** Math.min(digits.length, 15) : 64)
          : choice < 11
            ? pickNumber() + random.pickItem([0, 0, 1, -1])
            : random.pickItem(BOUNDARY_INTEGERS) - random.nextIntBelow(2);
  return formatPaddedNumber(edited, digits, random);
}

/** Usually pads `value` to the width of `digits`, if that may be a fixed-width field. */
export function formatPaddedNumber(value: number, digits: string, random: Random): string {
  const shouldPad = value >= 0 && digits.length > 1 && random.nextBoolean(digits[0] === "0" ? 0.9 : 0.5);
  return shouldPad ? String(value).padStart(digits.length, "0") : String(value);
}
