import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';

/**
 * A free loopback port for a server that is about to start. Until that server binds it, Linux could assign the port to
 * another program, which we would then mistake for the server. So this leaves a connection to the port in TIME_WAIT, by
 * closing it from the listening side. For the next minute, only a program that binds this exact port can get it.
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
