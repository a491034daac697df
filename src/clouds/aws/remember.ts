import type { Account } from './clients.ts';

interface Sender {
  send(command: { input: unknown }): Promise<unknown>;
}

/**
 * Makes this account's clients send each distinct call only once, and repeat its answer or its error from then on.
 * It is for reports, which ask the same about many clusters. Whatever deletes needs fresh answers.
 */
export function rememberAnswers(account: Account): void {
  const changed = new WeakSet<object>();
  function remembering<Client extends object>(client: Client): Client {
    if (changed.has(client)) return client;
    changed.add(client);
    const sender = client as Sender;
    const send = sender.send.bind(client);
    const byCommand = new Map<unknown, Map<string, Promise<unknown>>>();
    sender.send = (command) => {
      const answers = byCommand.get(command.constructor) ?? new Map<string, Promise<unknown>>();
      const input = JSON.stringify(command.input);
      const answer = answers.get(input) ?? send(command);
      byCommand.set(command.constructor, answers.set(input, answer));
      return answer;
    };
    return client;
  }
  const { client, ec2, elb, elbv2, iam, route53 } = account;
  for (const each of [ec2, elb, elbv2, iam, route53]) remembering(each);
  account.client = (service) => remembering(client(service));
}
