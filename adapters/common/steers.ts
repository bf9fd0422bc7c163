interface Steer {
  key: string;
  /** The CLI has moved it from its queue into the conversation, so the next request holds it. */
  isTaken: boolean;
  resolve(isDelivered: boolean): void;
}

/**
 * The messages that were added to one turn and are not yet known to have reached the model. A CLI accepts such a message
 * at once, but only queues it, and the request that then carries it may fail. So only the model's response proves it.
 */
export class Steers {
  private waiting: Steer[] = [];

  /** `key` is what the CLI will name the message by. Resolves as `Conversation.steer` does. */
  add(key: string): Promise<boolean> {
    return new Promise((resolve) => this.waiting.push({ key, isTaken: false, resolve }));
  }

  /** The CLI has put this message into the conversation. */
  markTaken(key: string): void {
    const steer = this.waiting.find((other) => other.key === key && !other.isTaken);
    if (steer) steer.isTaken = true;
  }

  isQueued(key: string): boolean {
    return this.waiting.some((steer) => steer.key === key && !steer.isTaken);
  }

  /** The model has begun a response, so it has every message that was taken. */
  confirmTaken(): void {
    this.settle(({ isTaken }) => isTaken, true);
  }

  /** The CLI would not take this message. */
  refuse(key: string): void {
    this.settle((steer) => steer.key === key && !steer.isTaken, false);
  }

  refuseAll(): void {
    this.settle(() => true, false);
  }

  private settle(matches: (steer: Steer) => boolean, isDelivered: boolean): void {
    for (const steer of this.waiting.filter(matches)) steer.resolve(isDelivered);
    this.waiting = this.waiting.filter((steer) => !matches(steer));
  }
}
