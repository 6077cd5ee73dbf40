import { Document, isDocument, isScalar, visit } from 'yaml';
import { groupBy } from '../data/group-by.js';
import type { Metadata } from '../kube/objects.js';

export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
  [field: string]: unknown;
}

export type Group<T> = [T, ...T[]];

/** The items that share a key, in order of first appearance. */
export const groupsOf = <T>(items: T[], keyOf: (item: T) => unknown): Group<T>[] =>
  [...groupBy(items, (item) => JSON.stringify(keyOf(item))).values()] as Group<T>[];

export function toYaml(objects: object[]): string {
  const documents = objects.map((object) => {
    const document = isDocument(object)
      ? object
      : new Document(object, { aliasDuplicateObjects: false, compat: 'yaml-1.1' });
    visit(document, {
      Seq: (_, list) => {
        list.flow = list.items.every(isScalar);
      },
    });
    return document.toString({ flowCollectionPadding: false, blockQuote: 'literal', lineWidth: 0, directives: false });
  });
  return documents.join('---\n');
}
