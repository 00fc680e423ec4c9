/** Describes an executed scenario in sentences derived entirely from its values. */
import { getAllowance, getBalance } from "../../../oracles/estamora/token.ts";
import { getExportedName } from "../../../src/contracts/estamora/profile.ts";
import { MAX_LENGTHS } from "../../../src/contracts/estamora/vector.ts";
import { type Execution, getParameters, getScenarioActors, type Scenario, type ScenarioState } from "./scenario.ts";

function joinPhrases(phrases: readonly string[]): string {
  return phrases.length > 1 ? `${phrases.slice(0, -1).join(", ")} and ${phrases.at(-1)}` : phrases.join("");
}

export function describeState({ balances, allowances, ledger }: ScenarioState): string {
  const phrases = [
    ...Object.entries(balances).map(([name, amount]) => `${name} holds ${amount}`),
    ...allowances.map(
      ({ from, spender, amount, live_until_ledger: until }) =>
        `${from} has allowed ${spender} ${amount}${until === undefined ? "" : ` until ledger ${until}`}`,
    ),
  ];
  return `At ledger ${ledger}, ${phrases.length === 0 ? "nobody holds anything" : joinPhrases(phrases)}.`;
}

export function formatCall({ method, args, signers }: Scenario): string {
  const formattedArgs = getParameters(method)
    .map((parameter) => `${parameter}: ${args[parameter]}`)
    .join(", ");
  return `${getExportedName(method)}(${formattedArgs}) is signed by ${signers.length === 0 ? "nobody" : joinPhrases(signers)}`;
}

export function describeResult({ scenario, before, after, effect }: Execution): string {
  if (effect.kind === "refused") return `It must fail with ${effect.failures[0]}, change nothing and emit no event.`;
  if (!effect.event)
    return `It must ${effect.returns === undefined ? "succeed" : `return ${effect.returns}`}, change nothing and emit no event.`;
  const balances = getScenarioActors(scenario).filter((name) => getBalance(before, name) !== getBalance(after, name));
  const grants = after.allowances.filter(
    ({ from, spender }) => getAllowance(before, from, spender) !== getAllowance(after, from, spender),
  );
  const changes = [
    ...balances.map((name) => `${name} holds ${getBalance(after, name)}`),
    ...grants.map(({ from, spender }) => `${from} allows ${spender} ${getAllowance(after, from, spender)}`),
  ];
  const state =
    changes.length === 0
      ? "every balance and allowance reads as before"
      : `${joinPhrases(changes)}; nothing else changes`;
  return `It must succeed and emit one ${effect.event.name} event. Afterwards ${state}.`;
}

export function describeExecution(execution: Execution): string {
  const callDescription = `The call ${formatCall(execution.scenario)}.`;
  const description = `${describeState(execution.scenario)} ${callDescription} ${describeResult(execution)}`;
  return description.length <= MAX_LENGTHS.description
    ? description
    : `${callDescription} The opening state is that of the fixtures.`;
}
