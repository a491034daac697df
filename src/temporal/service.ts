import { type Client, isGrpcServiceError } from '@temporalio/client';
import { UnavailableError } from '../model/errors.ts';
import { Parcels } from './parcels.ts';

const GRPC = { CANCELLED: 1, DEADLINE_EXCEEDED: 4, PERMISSION_DENIED: 7, UNAVAILABLE: 14, UNAUTHENTICATED: 16 };

function grpcErrorIn(error: unknown): { code: number; details: string } | undefined {
  if (isGrpcServiceError(error)) return error;
  return error instanceof Error && error.cause ? grpcErrorIn(error.cause) : undefined;
}

/** A Temporal client whose calls end in time, with errors that people can act on. */
export class Service {
  readonly client: Client;
  readonly taskQueue: string;
  readonly parcels: Parcels;
  readonly address: string;

  constructor(client: Client, taskQueue: string, address: string) {
    this.client = client;
    this.taskQueue = taskQueue;
    this.address = address;
    this.parcels = new Parcels(client);
  }

  /** `timeoutMessage` replaces "cannot reach Temporal" where a timeout more likely has another cause. */
  async within<Result>(timeoutMs: number, call: () => Promise<Result>, timeoutMessage?: string): Promise<Result> {
    try {
      return await this.client.withDeadline(Date.now() + timeoutMs, call);
    } catch (error) {
      const grpc = grpcErrorIn(error);
      if (!grpc || !Object.values(GRPC).includes(grpc.code)) throw error;
      const timedOut = grpc.code === GRPC.DEADLINE_EXCEEDED || grpc.code === GRPC.CANCELLED;
      const message = (timedOut && timeoutMessage) || `cannot reach Temporal at ${this.address}: ${grpc.details}`;
      throw new UnavailableError(message, { cause: error });
    }
  }

  get noWorker(): string {
    return `no worker is polling task queue ${this.taskQueue}`;
  }
}
