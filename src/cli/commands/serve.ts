import { type Command, InvalidArgumentError } from 'commander';
import { type ClusterFlags, hostName, portNumber, withClusterFlags, withExamples } from '../options.ts';

type Flags = ClusterFlags & { port: number; host: string; tokens?: string; bodyLimit: number };

function mebibytes(value: string): number {
  if (!/^[1-9]\d?$/.test(value)) throw new InvalidArgumentError('It must be a whole number from 1 to 99.');
  return Number(value);
}

async function serve({ port, host, tokens, bodyLimit, kubeconfig, context }: Flags): Promise<void> {
  const { serveApi } = await import('../../api/serve.ts');
  await serveApi({ port, host, tokensFile: tokens, bodyLimitMiB: bodyLimit, kubeconfig, context });
}

export function addServeCommand(program: Command): void {
  const command = withClusterFlags(program.command('serve'))
    .description('Serve the HTTP API and the web interface. It needs WINDDOWN_API_TOKEN or --tokens')
    .option('--port <port>', 'the port to listen on', portNumber, 8080)
    .option('--host <address>', 'the address to listen on', hostName, '127.0.0.1')
    .option('--tokens <file>', 'a file of named bearer tokens, which may be read-only or limited to some profiles')
    .option('--body-limit <MiB>', 'reject larger request bodies with status 413', mebibytes, 1)
    .action(serve);
  withExamples(
    command,
    'WINDDOWN_API_TOKEN=$(cat token.txt) winddown serve --port 8080',
    'TEMPORAL_ADDRESS=temporal:7233 winddown serve --host 0.0.0.0 --tokens tokens.yaml',
  );
}
