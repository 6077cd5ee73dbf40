// Finds what a manifest will run by its shape, at any depth and whatever its kind. Pure.
import { podSpecFault } from '../../../../shared/cli/snapshot/shapes.js';
import { isRecord } from '../../../../shared/data/json.js';
import { only } from '../../../../shared/data/only.js';
import { leanSpec } from './kinds.js';
import { parametersOf, withParameters, type Parameters } from './parameters.js';
import type { Template } from './workloads.js';

type Fields = Record<string, unknown>;

/** Where the search is. */
interface Place {
  /** The nearest object around it. */
  owner: Template;
  /** The keys from that object to here. */
  path: string[];
  /** The nearest `replicas` or `parallelism`. */
  copies: number;
  parameters?: Parameters;
}

const IMAGE_KEY = /^images?$|[a-z]Image$|[-_]image$|^image(Name|Ref|Reference|Repository|Tag)$/;
/** A policy's pattern, a URL, a path, prose, or more than any image's name. A placeholder may have spaces. */
const NOT_AN_IMAGE = /^$|\*|:\/\/|^[!./]|^data:|^(?![^]*[{$])\S*\s|^[^]{512}/;
const TAGGED = /^\S*[:@][^/\s]+$/;
const POD_TEMPLATE = /(template\.spec|podTemplate|podSpec)$/i;
/** The keys of these maps are free text, so one called `image` says nothing. */
const LABEL_MAP = /^(labels|annotations|selector)$|[a-z](Labels|Annotations|Selector)$/;
/** A `File` is a document that is no Kubernetes object, such as a chart's values. */
const HOLDS_DATA = ['File', 'Secret'];
const INSTALLS_CHARTS = ['HelmRelease', 'HelmChart', 'Application', 'ApplicationSet', 'Release'];

/** One template for the item and one for each object inside it, less those that run nothing. */
export function templatesIn(item: Fields, file: string, defaultNamespace: string): Template[] {
  const found: Template[] = [];

  function visitObject(object: Fields, outer?: Place): void {
    const { metadata: given, status, ...content } = object;
    const kind = textIn(object.kind) ?? 'File';
    const metadata = withParameters(
      only(given as Fields, ['name', 'generateName', 'namespace', 'uid']),
      outer?.parameters,
    );
    const name = textIn(metadata.name) ?? textIn(metadata.generateName)?.concat('xxxxx') ?? file;
    const namespace = textIn(metadata.namespace) ?? textIn(outer?.owner.object.metadata.namespace) ?? defaultNamespace;
    const owner: Template = {
      kind,
      object: { metadata: { name, namespace: kind === 'File' ? '' : namespace, uid: textIn(metadata.uid) } },
      file,
      within: outer?.owner.kind === 'File' ? undefined : outer?.owner,
      parts: [],
      gaps: [],
    };
    const { apiVersion, spec } = content;
    if (textIn(apiVersion)?.startsWith('argoproj.io/') && isRecord(spec) && isRecord(spec.workloadRef)) {
      const target = withParameters(spec.workloadRef, outer?.parameters);
      const copies = copiesIn(spec, outer?.parameters) ?? 1;
      owner.borrows = { kind: textIn(target.kind) ?? 'Deployment', name: textIn(target.name) ?? '', copies };
    }
    const parameters = kind === 'Template' ? parametersOf(object) : outer?.parameters;
    visitFields(content, { owner, path: [], copies: 1, parameters });
    if (owner.parts.length || owner.gaps.length || owner.borrows) found.push(owner);
  }

  function visit(value: unknown, place: Place): void {
    if (Array.isArray(value)) for (const each of value) visit(each, place);
    else if (typeof value === 'string') noticeText(value, place);
    else if (isRecord(value)) (isObject(value) ? visitObject : visitFields)(value, place);
  }

  function visitFields(fields: Fields, outer: Place): void {
    const place = { ...outer, copies: copiesIn(fields, outer.parameters) ?? outer.copies };
    const isPodSpec = containersIn(fields).some((container) => isContainer(container, place));
    if (isPodSpec) addPodSpec(fields, place);
    for (const [key, value] of Object.entries(fields)) {
      if (key === 'openAPIV3Schema' || (isPodSpec && ['containers', 'initContainers', 'volumes'].includes(key)))
        continue;
      const inner = { ...place, path: [...place.path, key] };
      if (!HOLDS_DATA.includes(place.owner.kind) && !LABEL_MAP.test(place.path.at(-1) ?? ''))
        noticeField(fields, key, inner);
      visit(value, inner);
    }
  }

  visitObject(item);
  return found;
}

const textIn = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);

const isObject = ({ apiVersion, kind, metadata }: Fields): boolean =>
  Boolean(textIn(apiVersion) && textIn(kind) && isRecord(metadata) && textIn(metadata.name ?? metadata.generateName));

const containersIn = ({ containers, initContainers }: Fields): Fields[] =>
  [containers, initContainers].flatMap((list: unknown) => (Array.isArray(list) ? list.filter(isRecord) : []));

/** A policy that matches containers has wildcards, and other lists of that name, as of a blob store, have no images. */
function isContainer({ name, image }: Fields, { owner, path }: Place): boolean {
  const at = path.join('.');
  if (at === (owner.kind === 'Pod' ? 'spec' : 'spec.template.spec')) return true;
  const given = image ?? (POD_TEMPLATE.test(at) ? name : undefined);
  return given !== undefined && !textIn(given)?.includes('*');
}

function copiesIn({ replicas, parallelism }: Fields, parameters?: Parameters): number | undefined {
  const given = withParameters(replicas ?? parallelism, parameters);
  return (typeof given === 'number' || typeof given === 'string') && /^\d+$/.test(`${given}`)
    ? Number(given)
    : undefined;
}

function addGap({ owner, path }: Place, problem: string, image?: string): void {
  owner.gaps.push({ reason: `${path.join('.') || 'it'} ${problem}`, image });
}

function addPodSpec(fields: Fields, place: Place): void {
  const given = withParameters({ containers: [], ...fields }, place.parameters);
  const fault = podSpecFault(given);
  if (fault) {
    addGap(place, `is not a valid pod spec: ${fault}`);
    return;
  }
  // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- V1PodSpec is only a shape.
  const spec = leanSpec(given);
  const hasImage = ({ name = '', image }: { name?: string; image?: string }) => {
    if (!image?.trim()) addGap(place, `names no image for the container ${name}`);
    return image?.trim();
  };
  spec.containers = spec.containers.filter(hasImage);
  spec.initContainers = spec.initContainers?.filter(hasImage);
  place.owner.parts.push({ spec, copies: place.copies });
}

/** Outside a pod spec, an image is judged only if it is named in full: an operator may add a tag or a registry. */
function noticeField(fields: Fields, key: string, place: Place): void {
  const { kind } = place.owner;
  if (key === 'imageChangeParams') addGap(place, 'takes the image from an ImageStream');
  if (/^chart(Ref)?$/.test(key) && INSTALLS_CHARTS.includes(kind))
    addGap(place, 'installs a chart; check helm template of it');
  if (!IMAGE_KEY.test(key)) return;

  for (const value of [withParameters(fields[key], place.parameters)].flat()) {
    if (isRecord(value) && ['repository', 'name', 'tag', 'reference'].some((part) => textIn(value[part]))) {
      addGap(place, 'names an image in parts');
    }
    const image = textIn(value)?.trim() ?? '';
    if (NOT_AN_IMAGE.test(image)) continue;
    if (TAGGED.test(image)) addImage(image, fields, place);
    else if (kind !== 'ConfigMap') addGap(place, `names ${image} without a tag`, image);
  }
}

/** Operators spell a pod's settings beside its image. Those that are spelled otherwise are left out. */
function addImage(image: string, fields: Fields, place: Place): void {
  const container = { name: textIn(fields.name) ?? place.path.join('.'), image };
  const beside = only(fields, ['nodeSelector', 'affinity', 'imagePullSecrets']);
  const spec = { ...beside, containers: [{ ...container, resources: fields.resources }] };
  addPodSpec(podSpecFault(spec) ? { containers: [container] } : spec, place);
}

function noticeText(text: string, place: Place): void {
  if (LABEL_MAP.test(place.path.at(-2) ?? '') || !/\bcontainers"?:/.test(text) || !/\bimage"?:/.test(text)) return;
  addGap(place, 'holds a pod spec as text');
}
