import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';

/**
 * A free loopback port for a server that is about to start. Linux could give a port that is merely closed to the next
 * program that asks for any, and we would then talk to that program. A connection that the listening side closes first
 * stays in TIME_WAIT for a minute, and meanwhile only a program that names the port can have it.
 */
export async function reservePort(): Promise<number> {
  const server = createServer((socket) =>
    socket
      .on('error', () => {})
      .end()
      .resume(),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(connect(port, '127.0.0.1').resume(), 'close');
  await once(server.close(), 'close');
  return port;
}

export async function accepts(port: number): Promise<boolean> {
  const socket = connect(port, '127.0.0.1');
  try {
    return await once(socket, 'connect').then(
      () => true,
      () => false,
    );
  } finally {
    socket.destroy();
  }
}
