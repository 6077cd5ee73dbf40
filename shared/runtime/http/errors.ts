/** The request is at fault, and sending it again would not help. */
export class BadRequest extends Error {}

/** The work cannot be taken on now. Sending it again later may succeed. */
export class Unavailable extends Error {}
