/** Reads the variables that a function closes over, through the inspector. */
import type { Runtime, Session } from "node:inspector";

/** The global through which values pass between this realm and the inspector. It exists only during a call. */
const CHANNEL = "__quarrelClosure";

/** Sends an inspector command and returns its result. A same-thread session responds before `post` returns. */
function postCommand<Result>(session: Session, method: string, parameters: object): Result {
  let response: { error: Error | null; result: unknown } | undefined;
  session.post(method, parameters, (error, result) => {
    response = { error, result };
  });
  if (!response || response.error) throw response?.error ?? new Error(`${method} returned no result`);
  return response.result as Result;
}

/** Returns the current values of those of `names` that are variables in the scopes of `target`, except the global one. */
export function readClosure(target: object, names: ReadonlySet<string>): Map<string, unknown> {
  const variables = new Map<string, unknown>();
  const session = new (process.getBuiltinModule("node:inspector").Session)();
  const listProperties = (objectId: string | undefined): Runtime.GetPropertiesReturnType =>
    postCommand(session, "Runtime.getProperties", { objectId, ownProperties: true });
  session.connect();
  Reflect.set(globalThis, CHANNEL, { target, variables });
  try {
    const { result } = postCommand<Runtime.EvaluateReturnType>(session, "Runtime.evaluate", {
      expression: `${CHANNEL}.target`,
    });
    const scopeList = listProperties(result.objectId).internalProperties?.find(({ name }) => name === "[[Scopes]]");
    const scopes = scopeList ? listProperties(scopeList.value?.objectId).result : [];
    for (const { value: scope } of scopes) {
      if (!scope?.objectId || scope.description === "Global") continue;
      for (const { name, value } of listProperties(scope.objectId).result) {
        // The innermost scope comes first.
        if (!value || !names.has(name) || variables.has(name)) continue;
        postCommand(session, "Runtime.callFunctionOn", {
          objectId: result.objectId,
          functionDeclaration: `(name, value) => { ${CHANNEL}.variables.set(name, value); }`,
          arguments: [{ value: name }, value],
        });
      }
    }
  } finally {
    Reflect.deleteProperty(globalThis, CHANNEL);
    session.disconnect();
  }
  return variables;
}
