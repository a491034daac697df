export const OWNER = 'config.k8s.io/owning-inventory';
export const ID_LABEL = 'cli-utils.sigs.k8s.io/inventory-id';

const groupOf = ({ apiVersion }) => (apiVersion.includes('/') ? apiVersion.split('/')[0] : '');

/** How a cli-utils inventory lists an object. */
export const keyOf = (object) =>
  [object.metadata.namespace ?? '', object.metadata.name.replaceAll(':', '__'), groupOf(object), object.kind].join('_');
