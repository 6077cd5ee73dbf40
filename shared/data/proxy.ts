// HTTPS_PROXY, HTTP_PROXY and NO_PROXY as Go reads them, and so as kubectl and the nodes do. Node's libraries know
// neither CIDR ranges nor that a domain covers its subdomains, and a cluster's NO_PROXY relies on both.
import { BlockList, isIP } from 'node:net';

const NEVER_PROXIED = ['localhost', '127.0.0.0/8', '::1'];

/** The URL of the proxy for this server, or undefined to connect directly. */
export function proxyFromEnvironment(server: URL, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const variable = (name: string) => env[name] || env[name.toLowerCase()] || '';
  const secure = server.protocol === 'https:';
  const proxy = variable(secure ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  const host = unbracketed(server.hostname);
  const port = server.port || (secure ? '443' : '80');
  const exceptions = [...NEVER_PROXIED, ...variable('NO_PROXY').toLowerCase().split(',')];
  if (!proxy || exceptions.some((exception) => covers(exception.trim(), host, port))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

const unbracketed = (host: string): string => host.replace(/^\[|\]$/g, '');
const family = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

function covers(exception: string, host: string, port: string): boolean {
  if (exception === '*') return true;
  const [, name = exception, onlyPort = port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(exception) ?? [];
  if (!name || onlyPort !== port) return false;
  if (isIP(host)) return inRange(host, unbracketed(name));
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : `.${host}`.endsWith(`.${domain}`);
}

function inRange(address: string, range: string): boolean {
  const [network = '', given] = range.split('/');
  const longest = family(network) === 'ipv6' ? 128 : 32;
  const bits = given === undefined ? longest : Number.parseInt(given);
  if (!isIP(network) || !(bits >= 0 && bits <= longest)) return false;
  const list = new BlockList();
  list.addSubnet(network, bits, family(network));
  return list.check(address, family(address));
}
