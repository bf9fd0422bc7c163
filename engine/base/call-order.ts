/**
 * Keeps the calls of one connection in the order in which they arrived. A call starts once each earlier one has ended
 * or has begun to wait, by which time whatever that one asked for is stored.
 */
export class CallOrder {
  private last: Promise<unknown> = Promise.resolve();

  /**
   * Takes the next place. Call this as the request arrives, before anything is awaited. `run` is given the function
   * that lets later calls start before it has ended.
   */
  enter<T>(run: (letOthersStart: () => void) => Promise<T>): Promise<T> {
    const earlier = this.last;
    let letOthersStart = () => {};
    this.last = new Promise<void>((resolve) => {
      letOthersStart = resolve;
    });
    return earlier.then(() => run(letOthersStart)).finally(letOthersStart);
  }
}
