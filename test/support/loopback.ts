import { once } from 'node:events';
import { createServer, request, type Server } from 'node:http';
import { connect, type AddressInfo, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/** Gives the port on loopback where `server` listens until the running test ends. */
export async function listen(server: Server) {
  const sockets: Socket[] = [];
  server.on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return (server.address() as AddressInfo).port;
}

/** Empty values for every variable that could name a proxy or an exception. */
export const noProxyVariables = Object.fromEntries(
  ['http_proxy', 'https_proxy', 'no_proxy', 'prm_lens_proxy_settings']
    .flatMap((name) => [name, name.toUpperCase()])
    .map((name) => [name, '']),
);

/** A proxy that alone knows the hosts in `ports`, each of which stands for a port on loopback. It refuses others. */
export async function startProxy(ports: Record<string, number>, credentials?: string) {
  const seen: string[] = [];
  const refusal = ({ headers }, host: string) => {
    if (credentials && headers['proxy-authorization'] !== `Basic ${btoa(credentials)}`) return 407;
    return ports[host] ? undefined : 403;
  };
  const server = createServer((incoming, response) => {
    const { method, headers, url = '' } = incoming;
    const { hostname, pathname, search } = new URL(url);
    seen.push(`${method} ${hostname}`);
    const status = refusal(incoming, hostname);
    if (status) return void response.writeHead(status, { 'content-type': 'text/html' }).end('<p>Denied');
    const target = { host: '127.0.0.1', port: ports[hostname], path: pathname + search, method, headers };
    const forwarded = request(target, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode!, reply.headers)),
    );
    incoming.pipe(forwarded).on('error', () => response.destroy());
  }).on('connect', (incoming, socket) => {
    const [host] = incoming.url!.split(':');
    seen.push(`CONNECT ${host}`);
    socket.on('error', () => socket.destroy());
    if (host === 'dropped.invalid') return void socket.end();
    const status = refusal(incoming, host);
    if (status) return void socket.end(`HTTP/1.1 ${status} Denied\r\n\r\n`);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const target = connect(ports[host], '127.0.0.1').on('error', () => socket.destroy());
    socket.pipe(target).pipe(socket);
  });
  return { host: `127.0.0.1:${await listen(server)}`, seen };
}
