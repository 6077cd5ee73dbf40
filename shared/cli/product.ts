import type { Joined } from '../runtime/outside.js';
import type { DoctorFacts } from './doctor/facts.js';
import type { Listing, Review } from './review.js';

/** What functions/product.ts hands to the command, which imports no function. */
export interface Product extends Joined {
  version: string;
  reviews: Review[];
  listings: Listing[];
  /** By the function's name. */
  facts: Record<string, DoctorFacts>;
}

/** One of the facts that functions declare for `doctor`, from each function that has it. */
export const factsOf = <Name extends keyof DoctorFacts>({ facts }: Product, name: Name) =>
  Object.entries(facts).flatMap(([fn, { [name]: fact }]) => {
    return fact === undefined ? [] : [{ fn, fact }];
  });

/** The gate on pods or on nodes, and the function that lifts it. */
export function gateOf<Holds extends 'pods' | 'nodes'>(product: Product, holds: Holds) {
  const found = factsOf(product, 'gate').find(({ fact }) => fact.holds === holds);
  if (!found) throw new Error(`no function lifts the gate on ${holds}`);
  return { fn: found.fn, ...(found.fact as Extract<DoctorFacts['gate'], { holds: Holds }>) };
}
