// `sluice arch`: reads and inspects first, and then prints a report that pure functions make.
import { InvalidArgumentError, type Command } from 'commander';
import { KNATIVE_SERVICE } from '../../../../shared/kube/knative.js';
import { keyOf, type Kind } from '../../../../shared/kube/objects.js';
import { podPlacement } from '../../index.js';
import { imageInspector, type ImageQuery } from '../images.js';
import { count, inNamespace, some } from '../../../../shared/cli/output/wording.js';
import { dockerLogins } from '../../../../shared/cli/session/docker-logins.js';
import { clusterFlags, examples, repeated } from '../../../../shared/cli/session/flags.js';
import { localSettings, SETTINGS_KIND } from '../../../../shared/cli/session/functions.js';
import { readInstalled } from '../../../../shared/cli/session/installed.js';
import { UsageError, type Invocation, type Options } from '../../../../shared/cli/session/invocation.js';
import { sluiceNamespace } from '../../../../shared/cli/session/session.js';
import { CommandWorld } from '../../../../shared/cli/session/world.js';
import { readAccepted } from './accepted.js';
import { inspectAll, queriesFor, savedImages } from './inspect.js';
import { mismatchesOf } from './misplaced.js';
import { printForPeople, printMarkdown } from './print.js';
import { failsCheck, forLinux, imageKey, needless, reportOn, type ImageRow, type ImageUse } from './report.js';
import { readSource, sourceOfImages, type Source } from './source.js';
import { imageStoryOf, storyOf } from './story.js';
import { workloadsOf, type Workload } from './workloads.js';

interface ArchOptions extends Options {
  for: string;
  require?: string[];
  images?: string;
  accept?: string;
}

/** As Go and image indexes name them. A mistyped one would otherwise show every workload as blocked. */
const ARCHITECTURES = ['amd64', 'arm64', 'ppc64le', 's390x', 'riscv64', 'loong64', 'mips64le', 'arm', '386'];

function parseArchitecture(text: string): string {
  if (!ARCHITECTURES.includes(text.trim())) throw new InvalidArgumentError(`Give one of ${ARCHITECTURES.join(', ')}.`);
  return text.trim();
}

export function addArch(program: Command, cli: Invocation): void {
  const addRequired = (text: string, earlier: string[] = []) => [
    ...new Set([...earlier, ...text.split(',').map(parseArchitecture)]),
  ];
  const command = program
    .command('arch')
    .summary('show what can run on arm64, and what blocks the rest')
    .description(
      'Show which workloads can run on an architecture, and which images block the rest. Needs no install, and writes nothing.',
    )
    .argument('[image...]', 'answer for these images alone, with no manifest and no cluster')
    .option('--for <arch>', 'the architecture to move to', parseArchitecture, 'arm64')
    .option('--require <arch,...>', 'exit 1 unless all was judged, and every image has them all', addRequired)
    .option('--accept <file>', 'the images and workloads that are not to fail --require')
    .option('-f, --filename <file|dir|->', 'read manifests instead of a cluster; may be repeated', repeated)
    .option('--images <file>', 'take the images that an earlier -o json lists from it, and not from their registries')
    .option('--full', 'on a terminal, cut no table or digest short');
  clusterFlags(command, 'only workloads in this namespace', ['json', 'markdown'])
    .addHelpText(
      'after',
      examples(
        ['sluice arch', 'What in this cluster can run on arm64'],
        ['sluice arch nginx:1.27 redis:7', 'Whether these images can'],
        ['helm template . | sluice arch -f - --require amd64,arm64', 'Fail a pipeline if an image lacks either'],
        ['kubectl kustomize . | sluice arch -f - -o markdown', 'For a pull request'],
      ),
    )
    .action((images: string[], options: ArchOptions) => arch(cli, images, options));
}

async function arch(cli: Invocation, images: string[], options: ArchOptions): Promise<void> {
  const { remarks, out } = cli;
  const file = images.find((name) => /^[./]|^-$|\/$|\.(ya?ml|json)$/.test(name));
  if (file) throw new UsageError(`${file} is not an image; to read manifests, give -f ${file}`);
  if (images.length && options.filename) throw new UsageError('give either images or -f, and one -f for each file');

  const accepted = await readAccepted(options.accept);
  const kinds = kindsToRead(sluiceNamespace(cli, options));
  const source = images.length ? sourceOfImages(images) : await readSource(cli, options, kinds);
  const found = workloadsOf(source.inventory);
  if (!found.length && (options.filename || options.require)) throw new Error(nothingFound(options));
  const { judged: workloads, leftOut } = forLinux(found);

  const evidence = { images: await readImages(cli, options, source, workloads) };
  const report = reportOn(workloads, options.require ?? [options.for], evidence, accepted);
  const { misplaced, readyAnyway } = mismatchesOf(source.inventory.pods, source.nodes, evidence);
  const findings = { ...report, leftOut, misplaced, images: [...evidence.images.values()] };
  const { Unknown, withoutCpuRequest } = report.summary;
  if (options.require && report.workloads.some(failsCheck)) cli.flagFinding();

  const unused = needless(accepted, report.workloads);
  if (unused.length) remarks.note(`Accepted, but not at fault here: ${some(unused)}.`);
  if (source.unlisted.length) {
    const remark = `You may not list ${some(source.unlisted, 10)}, so any that have no pod are left out.`;
    remarks[options.require ? 'error' : 'note'](remark);
  }
  if (Unknown.workloads && source.refused.size) {
    remarks.note(`You may not read ${some([...source.refused].sort())}, which an unread image may need.`);
  }
  if (readyAnyway.length) {
    const pods = some(readyAnyway.map(keyOf));
    remarks.note(`Ready on a node whose architecture an image lacks, by emulation or as a tag has moved: ${pods}.`);
  }
  if (withoutCpuRequest && !images.length)
    remarks.note(`No CPU is requested by ${count(withoutCpuRequest, 'workload')}.`);
  if (options.filename && workloads.some(({ pods }) => pods.some(({ status }) => !status?.phase))) {
    remarks.note('Sidecars that the cluster injects are not seen in manifests.');
  }

  const story = (images.length ? imageStoryOf : storyOf)(findings, options.require !== undefined);
  const { notes, errors } = remarks.toJSON();
  if (options.output === 'json') out.json({ ...findings, notes, errors });
  else if (options.output === 'markdown') printMarkdown(out, story, [...errors, ...notes]);
  else printForPeople(out, story, report.workloads, options.full);
}

/** The kinds that placement reads, and those that its settings come from. */
function kindsToRead(namespace: string): Kind[] {
  const read = podPlacement
    .declare({ namespace })
    .access.filter(({ verbs }) => verbs.includes('get') || verbs.includes('list'));
  return [...read.map(({ kind }) => kind), SETTINGS_KIND, KNATIVE_SERVICE];
}

function nothingFound({ filename, namespace }: Options): string {
  const names = filename?.map((file) => (file === '-' ? 'standard input' : file));
  return `there is no workload in ${names ? some(names) : 'the cluster'}${inNamespace(namespace)}`;
}

async function readImages(
  cli: Invocation,
  options: ArchOptions,
  source: Source,
  workloads: Workload[],
): Promise<Map<string, ImageRow>> {
  const { remarks, progress } = cli;
  const namespace = sluiceNamespace(cli, options);
  const logins = dockerLogins(cli.env, { skipped: (note) => remarks.note(note) });
  // A world remembers each answer, so asking again takes a new one.
  const newWorld = () => new CommandWorld(source.reader, () => Promise.resolve(undefined), remarks, logins);
  const { values } = await readInstalled(newWorld(), namespace);
  const settings = localSettings(cli, namespace, values);

  const queries = queriesFor(workloads);
  const rows = options.images === undefined ? [] : await savedImages(options.images);
  const saved = new Map(rows.map((row) => [imageKey(row), row]));
  // What can run on an architecture can be mounted there too.
  const savedFor = (use: ImageUse) => saved.get(imageKey(use)) ?? saved.get(imageKey({ ...use, volume: false }));
  const taken = queries.filter(savedFor).length;
  if (taken) remarks.note(`Took ${count(taken, 'image')} from ${options.images ?? ''}; a tag may have moved since.`);
  const inspector = (perHost: number) => {
    const inspect = imageInspector(newWorld(), settings, perHost);
    return async (query: ImageQuery) => savedFor(query) ?? inspect(query);
  };
  return inspectAll(queries, inspector, (done, total) => progress.show('Inspecting images', done, total));
}
