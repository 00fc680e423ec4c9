/** Runs the check.mjs of the working directory. A failed assertion is an uncaught exception. */
import { createContext } from "./context.mjs";

const context = createContext(process.cwd());
const { default: checkCase } = await context.importFile("check.mjs");
await checkCase(context);
// The check's servers are still listening.
process.exit(0);
