/** A user's text for a message: cut and escaped, so that it can neither flood the message nor break its line. */
export const quote = (text: string, longest = 80): string => JSON.stringify(text.slice(0, longest));

/** Control characters, and those that reorder text. */
const UNSAFE = /[\p{Cc}\p{Bidi_Control}]/gu;

export const escapeUnsafe = (text: string): string =>
  text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Text on one line, with nothing in it that a terminal would act on. */
export const printable = (text: string): string => escapeUnsafe(text.replace(/\r?\n|\t/g, ' '));
