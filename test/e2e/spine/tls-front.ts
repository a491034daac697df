import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, constants, createSecureServer, type Http2Session } from 'node:http2';
import type { AddressInfo } from 'node:net';

const UNAUTHENTICATED = 16;

/** A stand-in for Temporal Cloud's front door: it ends TLS, demands an API key, and relays gRPC to a real server. */
export async function startTlsFront(upstream: string, apiKey: string, files: { cert: string; key: string }) {
  const backend = connect(`http://${upstream}`).on('error', () => {});
  const sessions = new Set<Http2Session>([backend]);
  const front = createSecureServer({ cert: readFileSync(files.cert), key: readFileSync(files.key) });
  front.on('session', (session) => sessions.add(session));
  front.on('stream', (stream, headers) => {
    stream.on('error', () => {});
    if (headers.authorization !== `Bearer ${apiKey}`) {
      const refusal = { 'content-type': 'application/grpc', 'grpc-status': UNAUTHENTICATED, 'grpc-message': 'bad key' };
      return stream.respond(refusal, { endStream: true });
    }
    const call = backend.request({ ...headers, ':scheme': 'http' }).on('error', () => stream.destroy());
    stream.once('close', () => call.close(constants.NGHTTP2_CANCEL)).pipe(call);
    let trailers = {};
    call.once('trailers', (received) => (trailers = received));
    call.once('response', (reply) => {
      if (stream.closed) return;
      if ('grpc-status' in reply) return stream.respond(reply, { endStream: true });
      stream.respond(reply, { waitForTrailers: true });
      call.pipe(stream.once('wantTrailers', () => stream.sendTrailers(trailers)));
    });
  });
  await once(front.listen(0, '127.0.0.1'), 'listening');
  return {
    address: `127.0.0.1:${(front.address() as AddressInfo).port}`,
    stop() {
      front.close();
      for (const session of sessions) session.destroy();
    },
  };
}
