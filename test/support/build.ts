/** The global setup of the integration tests. It builds the package, because those tests run the built CLI. */
import { execa } from "execa";

export default async function buildPackage() {
  await execa({ cwd: new URL("../..", import.meta.url) })`npm run build`;
}
