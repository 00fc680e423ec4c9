/** The names that have a special meaning in the cases and the outputs of typed exports. */

/** The pseudo-method that calls the instance itself, if it is a function. */
export const INVOKE_METHOD = "$invoke";
/** The pseudo-method that advances the clock and runs the timers that become due. */
export const ADVANCE_CLOCK_METHOD = "$advanceClock";
/** `[{ "$Curried": [first, second] }]` is the call `callee(...first)(...second)`. */
export const CURRIED_KEY = "$Curried";
/** The key of the class name in the public state of an instance. */
export const CLASS_KEY = "[class]";

/** Splits `args` into the argument arrays of consecutive curried calls. */
export function splitCurriedArguments<Value>(args: readonly Value[]): (readonly Value[])[] {
  const calls: unknown = args.length === 1 ? Object(args[0])[CURRIED_KEY] : undefined;
  return Array.isArray(calls) && calls.length === 2 && calls.every(Array.isArray) ? calls : [args];
}
