// The tables that `sluice status` prints below what is held.
import type { Invocation, Options } from '../session/invocation.js';
import type { Session } from '../session/session.js';
import type { FunctionPlan } from '../session/survey.js';
import { causeOf, MissingPermission } from '../session/world.js';

export interface Table {
  field: string;
  headings: string[];
  rows: string[][];
  json: object[];
}

/** The tables of the functions that are enabled. */
export async function tablesOf(cli: Invocation, session: Session, verdicts: FunctionPlan[], options: Options) {
  const enabled = cli.product.listings.filter(({ fn }) => session.running.some(({ name }) => name === fn));
  const tables = enabled.map(async (listing): Promise<Table[]> => {
    const { fn, field, columns, wideColumns } = listing;
    const headings = options.output === 'wide' ? [...columns, ...wideColumns] : columns;
    const plans = verdicts.filter((verdict) => verdict.fn === fn).map(({ plan }) => plan);
    try {
      const found = await listing.rows(session, plans, options.namespace);
      const rows = found.map(({ cells }) => cells.slice(0, headings.length));
      return [{ field, headings, rows, json: found.map(({ json }) => json) }];
    } catch (error) {
      if (!(error instanceof MissingPermission)) cli.remarks.error(`${fn} could not decide: ${causeOf(error)}`);
      return [];
    }
  });
  return (await Promise.all(tables)).flat();
}
