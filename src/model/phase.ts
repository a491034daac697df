const FINAL_PHASES = ['succeeded', 'failed', 'refused', 'cancelled'] as const;

export const PHASES = [
  'planning',
  'awaiting-approval',
  'holding',
  'running',
  'blocked',
  'paused',
  ...FINAL_PHASES,
] as const;
export type Phase = (typeof PHASES)[number];
export type FinalPhase = (typeof FINAL_PHASES)[number];

export const isFinal = (phase: Phase): phase is FinalPhase => (FINAL_PHASES as readonly Phase[]).includes(phase);
