import { Context } from '@temporalio/activity';
import { answerQuestion } from '../diagnosis/survey.ts';
import type { DiagnosisCall } from '../model/activity-calls.ts';
import type { Explanation } from '../model/explanation.ts';
import type { Environment } from './runtime/environment.ts';
import { currentExecution } from './runtime/execution.ts';

/** The answer has to fit in one of Temporal's payloads. */
const MOST_OBJECTS = 2000;

/** Answers `why` for a caller who has no credentials for the cluster. It only reads. */
export async function diagnose(
  environment: Environment,
  { profile, cluster, question }: DiagnosisCall,
): Promise<Explanation> {
  const kube = (await environment.access({ profile }, currentExecution())).kube();
  const integrations = [...(environment.integrations ?? []), ...(question.integrations ?? [])];
  const cancellable = kube.until(Context.current().cancellationSignal);
  const answer = await answerQuestion(cancellable, cluster, { ...question, integrations });
  if (answer.objects.length <= MOST_OBJECTS) return answer;
  const note = `Only the oldest ${MOST_OBJECTS} of ${answer.objects.length} objects are listed.`;
  return { ...answer, objects: answer.objects.slice(0, MOST_OBJECTS), notes: [...answer.notes, note] };
}
