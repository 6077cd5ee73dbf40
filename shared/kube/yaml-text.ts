// YAML that a user put into a Kubernetes object, read at a bounded cost.
import * as v from 'valibot';
import { Composer, Lexer, Parser, type CST, type Document } from 'yaml';

/** The parser keeps an object per token. This allows some 20,000 lines. */
const MAX_TOKENS = 200_000;

/** Says nothing of whether the text is valid. */
export class TooComplex extends Error {}

/** The first document, or null if there is none; later ones are not read. Throws on what is not YAML. */
export function firstDocument(text: string): unknown {
  const [document] = documents(text);
  return valueOf(document);
}

export const allDocuments = (text: string): unknown[] => [...documents(text)].map(valueOf);

/** The only document, checked against `schema`. The error names the first field at fault. */
export function parseAs<T>(schema: v.GenericSchema<unknown, T>, text: string): T {
  const [document, second] = documents(text);
  if (second) throw new Error('expected one YAML document, found more');
  const result = v.safeParse(schema, valueOf(document), { abortEarly: true });
  if (result.success) return result.output;

  const [issue] = result.issues;
  const problem = issue.expected === 'never' ? 'unknown field' : issue.message;
  const path = v.getDotPath(issue);
  throw new Error(path ? `${path}: ${problem}` : problem);
}

/** Kubernetes, too, lets a repeated key pass; looking for one takes quadratic time. */
const documents = (text: string): Iterable<Document> =>
  new Composer({ uniqueKeys: false, merge: true, logLevel: 'error' }).compose(tokens(text));

function* tokens(text: string): Generator<CST.Token> {
  const parser = new Parser();
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (++count > MAX_TOKENS) throw new TooComplex(`more than ${MAX_TOKENS} YAML tokens`);
    yield* parser.next(lexeme);
  }
  yield* parser.end();
}

function valueOf(document: Document | undefined): unknown {
  const [error] = document?.errors ?? [];
  if (error) throw new Error(`not YAML at character ${error.pos[0]}: ${error.message}`);
  return document?.toJS() ?? null;
}
