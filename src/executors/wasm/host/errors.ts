/** Fails the invocation, as the Soroban host does. It does not extend `Error`, because a stack trace is expensive. */
export class HostError {
  readonly message: string;
  /** The code of an error that the contract defines. Undefined for an error of the host. */
  readonly contractCode: number | undefined;

  constructor(message: string, contractCode?: number) {
    this.message = message;
    this.contractCode = contractCode;
  }
}
