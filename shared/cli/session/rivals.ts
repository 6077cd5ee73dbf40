import { standAside } from '../../runtime/rival.js';
import type { Invocation } from './invocation.js';
import type { Session } from './session.js';
import type { Run } from './survey.js';
import { unlessRefused } from './world.js';

/** The runs as the server makes them: a function whose rival runs has one plan, which says so. */
export async function besideRivals({ remarks }: Invocation, session: Session, runs: Run[]): Promise<Run[]> {
  const byFunction = session.running.map(async ({ name, rival }): Promise<Run[]> => {
    const own = runs.filter(({ fn }) => fn === name);
    const [first] = own;
    const plan = first && (await standAside(rival, session.incidental, session.now).catch(unlessRefused));
    if (!rival || !plan) return own;
    // Also a note, as `--namespace` hides the plan, and `sluice plan` shows the function's own.
    remarks.note(`Sluice leaves the work to ${rival.name} while that runs.`);
    return [{ ...first, plans: [plan] }];
  });
  return (await Promise.all(byFunction)).flat();
}
