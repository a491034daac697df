export { destroy } from './destroy.ts';
export { identify } from './identify.ts';
