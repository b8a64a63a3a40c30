/** A failure whose message is for the user: it names the cause and what to do. */
export class Problem extends Error {}
