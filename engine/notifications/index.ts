/** Notifications: what the user is told of the work that nobody watches. */
export { deliver, failingReceivers, testReceivers } from './deliver.ts';
export { tellUser } from './tell.ts';
