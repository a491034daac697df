import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Agent, createServer, request } from 'node:https';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { type ControlPlaneAccess, servingCertificate } from '../../support/control-plane.ts';
import { authenticate } from './authenticator.ts';

export type Endpoint = Awaited<ReturnType<typeof startEndpoint>>;

/** An EKS cluster's endpoint, in front of a real API server. Whoever brings a valid token is its administrator. */
export async function startEndpoint(controlPlane: ControlPlaneAccess, subject: Parameters<typeof authenticate>[1]) {
  const agent = new Agent({ ca: controlPlane.ca, keepAlive: true });
  const { cert, key } = servingCertificate(controlPlane);
  const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, async (incoming, response) => {
    const { method, url, headers } = incoming;
    if (endpoint.isDown) return void response.destroy();
    const token = headers.authorization?.replace('Bearer ', '') ?? '';
    endpoint.tokens.add(token);
    try {
      authenticate(token, subject);
    } catch {
      const status = { kind: 'Status', status: 'Failure', code: 401, message: 'Unauthorized' };
      return void response.writeHead(401, { 'content-type': 'application/json' }).end(JSON.stringify(status));
    }
    await endpoint.before?.({ method, url });
    const authorization = `Bearer ${controlPlane.token}`;
    const outgoing = request(controlPlane.server, { method, path: url, headers: { ...headers, authorization }, agent });
    response.once('close', () => response.writableFinished || outgoing.destroy());
    try {
      const [[reply]] = await Promise.all([once(outgoing, 'response'), pipeline(incoming, outgoing)]);
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      await pipeline(reply, response);
    } catch {
      response.destroy();
    }
  });
  server.on('connection', (socket) => {
    if (!endpoint.isDown) return;
    endpoint.contactsWhileDown++;
    socket.destroy();
  });
  server.on('upgrade', (_, socket) => socket.on('error', () => {}).end('HTTP/1.1 400 Bad Request\r\n\r\n'));
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const endpoint = {
    url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    certificateAuthority: Buffer.from(controlPlane.ca).toString('base64'),
    tokens: new Set<string>(),
    /** Awaited before an authenticated request is passed on. */
    before: undefined as ((request: { method: string; url: string }) => unknown) | undefined,
    isDown: false,
    contactsWhileDown: 0,
    /** It keeps its port, so that it can count who still calls, and no other server can take its place. */
    goDown() {
      endpoint.isDown = true;
      server.closeAllConnections();
    },
    stop() {
      server.close().closeAllConnections();
      agent.destroy();
    },
  };
  return endpoint;
}
