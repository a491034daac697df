import type { Integration } from '../../model/integration.ts';

const SCALERS = ['ScaledObject.keda.sh', 'ScaledJob.keda.sh'];

export const keda: Integration = {
  name: 'keda',
  description: 'KEDA, whose ScaledObjects and ScaledJobs start Pods',
  sources: ['controllers/keda/scaledobject_finalizer.go', 'controllers/keda/scaledjob_finalizer.go'].map((file) => ({
    repository: 'kedacore/keda',
    file,
    version: '8b4f083ca',
  })),
  // They hold a finalizer, so it is the objects that are stopped, and the operator stays.
  teardown: { stops: [{ kind: SCALERS }] },
};
