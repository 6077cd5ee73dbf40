// What the command is made of. The server imports list.ts alone, so nothing here costs its start anything.
import manifest from '../package.json' with { type: 'json' };
import { doctorCommand } from '../shared/cli/doctor/command.js';
import { addExplain } from '../shared/cli/explain/command.js';
import { addGate } from '../shared/cli/gate/command.js';
import { addManifests } from '../shared/cli/manifests/command.js';
import { addPlan } from '../shared/cli/plan/command.js';
import type { Program } from '../shared/cli/program.js';
import { addRelease } from '../shared/cli/release/command.js';
import { addSend } from '../shared/cli/send/command.js';
import { addServe } from '../shared/cli/serve/command.js';
import { addStatus } from '../shared/cli/status/command.js';
import { fleetListing } from './cluster-sizing/cli/fleet.js';
import { functions } from './list.js';
import { addArch } from './pod-placement/cli/arch/command.js';
import { configReview } from './pod-placement/cli/configs.js';
import { checkArchitectures, doctor as placementFacts } from './pod-placement/cli/doctor.js';
import { placementReview } from './pod-placement/cli/review.js';
import { doctor as nodeGateFacts } from './static-pod-gate/cli/doctor.js';
import { addPreview } from './tuning/cli/preview/command.js';
import { addWait } from './tuning/cli/wait.js';
import { checkKarpenter } from './update-taint/cli/doctor.js';

export const product: Program = {
  version: manifest.version,
  functions,
  outside: [],
  mistakes: [],
  commands: [
    addArch,
    addStatus,
    addExplain,
    addPlan,
    addPreview,
    addWait,
    doctorCommand({ architectures: checkArchitectures, karpenter: checkKarpenter }),
    addRelease,
    addSend,
    addServe,
    addGate,
    addManifests,
  ],
  reviews: [placementReview, configReview],
  listings: [fleetListing],
  facts: {
    'pod-placement': placementFacts,
    'static-pod-gate': nodeGateFacts,
  },
};
