// The API server's rules for names and labels.

const DNS_LABEL = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;
const LABEL_WORD = /^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$/;

export const isDnsLabel = (text: string): boolean => text.length <= 63 && DNS_LABEL.test(text);

export const isDnsSubdomain = (text: string): boolean =>
  text.length <= 253 && text.split('.').every((part) => DNS_LABEL.test(part));

const isLabelWord = (text: string): boolean => text.length <= 63 && LABEL_WORD.test(text);

export const isLabelValue = (text: string): boolean => text === '' || isLabelWord(text);

export function isLabelKey(text: string): boolean {
  const slash = text.indexOf('/');
  return (slash < 0 || isDnsSubdomain(text.slice(0, slash))) && isLabelWord(text.slice(slash + 1));
}
