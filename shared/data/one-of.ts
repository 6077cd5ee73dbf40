/** The choice that `text` names, in any letter case. */
export const oneOf = <const T extends string>(choices: readonly T[], text: string): T | undefined =>
  choices.find((choice) => choice.toLowerCase() === text.toLowerCase());
