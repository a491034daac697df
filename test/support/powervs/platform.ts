import { accountId, type Call, failure, type Item, notFound, ok, type Route, type State, served } from './state.ts';

/** Name filters match loosely here, so that only the client's own comparison keeps neighbours apart. */
const named = (items: Item[], { query }: Call) => items.filter(({ name }) => name.includes(query.get('name') ?? ''));

export function iamRoutes(state: State): Route[] {
  return [
    [
      'GET /v1/apikeys/details',
      ({ headers }) => (headers['iam-apikey'] ? ok({ account_id: accountId }) : failure(400, 'no key')),
    ],
    [
      'GET /v1/serviceids',
      (call) => {
        const { page, next } = state.page(named(state.all('service-id'), call), call.query.get('pagetoken'));
        return ok({ serviceids: page, next: next && `https://${call.host}/v1/serviceids/?pagetoken=${next}` });
      },
    ],
    [
      'GET /v1/serviceids/:id',
      (_, id) => {
        const serviceId = state.get('service-id', id);
        return serviceId ? ok(served(serviceId)) : notFound;
      },
    ],
    [
      'DELETE /v1/serviceids/:id',
      (_, id) => {
        const serviceId = state.get('service-id', id);
        if (!serviceId) return notFound;
        if (serviceId.locked) return failure(400, 'the service ID is locked');
        state.drop(serviceId);
        return { status: 204 };
      },
    ],
    [
      'GET /v2/policies',
      ({ query }) => {
        const policies = state.all('policy').filter(({ parent }) => `iam-${parent}` === query.get('iam_id'));
        const { page, next } = state.page(policies, query.get('start'));
        return ok({ policies: page, next: next && { start: next } });
      },
    ],
  ];
}

export function catalogRoutes(state: State): Route[] {
  const list = ({ query }: Call, name: string) => {
    const entries = [`${name}-beta`, `${name}-legacy`, name].map((entry) => ({ name: entry, id: `id-of-${entry}` }));
    const offset = Number(query.get('_offset'));
    return ok({ offset, count: entries.length, resources: entries.slice(offset, offset + state.pageSize) });
  };
  return [
    ['GET /api/v1', (call) => list(call, call.query.get('q') ?? '')],
    ['GET /api/v1/id-of-power-iaas/plan', (call) => list(call, 'power-virtual-server-group')],
  ];
}

export function controllerRoutes(state: State): Route[] {
  const list = (call: Call, items: Item[]) => {
    const { page, next } = state.page(items, call.query.get('start'));
    return ok({ rows_count: page.length, resources: page, next_url: next ? `${call.path}?start=${next}` : null });
  };
  return [
    [
      'GET /v2/resource_groups',
      (call) =>
        call.query.get('account_id') === accountId
          ? ok({ resources: named(state.all('resource-group'), call).map(served) })
          : failure(400, 'account_id is required'),
    ],
    [
      'GET /v2/resource_instances',
      (call) => {
        const states = call.query.get('state') ?? 'active provisioning';
        const service = call.query.get('resource_id');
        const matching = named(state.all('instance'), call).filter(
          (instance) => states.split(' ').includes(instance.state) && (!service || instance.resource_id === service),
        );
        return list(call, matching);
      },
    ],
    [
      'GET /v2/resource_instances/:id',
      (_, id) => {
        const instance = [...state.all('instance'), ...state.tombstones].find((each) =>
          [each.id, each.crn].includes(id),
        );
        if (!instance) return notFound;
        return instance.state === 'purged' ? failure(410, 'gone') : ok(served(instance));
      },
    ],
    [
      'DELETE /v2/resource_instances/:id',
      ({ query }, id) => {
        const instance = state.get('instance', id);
        if (!instance) return failure(410, 'gone');
        if (instance.goneAt) return failure(422, 'an operation is in progress');
        const blocking = [
          ...state.all('dhcp-machine', id),
          ...state.all('connection').filter(({ network_id }) => network_id === instance.crn),
          ...(query.get('recursive') === 'true' ? [] : state.all('resource-key', id)),
        ];
        if (blocking.length) return failure(400, 'the instance is in use');
        state.dropLater(instance, { state: 'pending_removal' });
        return { status: 202 };
      },
    ],
    [
      'GET /v2/resource_instances/:id/resource_keys',
      (call, id) => (state.get('instance', id) ? list(call, state.all('resource-key', id)) : notFound),
    ],
    [
      'DELETE /v2/resource_keys/:id',
      (_, id) => {
        const key = state.get('resource-key', id);
        if (!key) return failure(410, 'gone');
        state.drop(key);
        return { status: 204 };
      },
    ],
  ];
}

export function cisRoutes(state: State): Route[] {
  const list = ({ query }: Call, items: Item[]) => {
    const from = (Number(query.get('page') ?? 1) - 1) * state.pageSize;
    const result = items.slice(from, from + state.pageSize).map(served);
    return ok({ success: true, result, result_info: { total_count: items.length } });
  };
  const instanceOf = (crn: string) => state.all('instance').find((cis) => cis.crn === crn);
  const zonesOf = (crn: string) => state.all('zone', instanceOf(crn)?.id ?? '');
  return [
    ['GET /v1/:crn/zones', (call, crn) => (instanceOf(crn) ? list(call, zonesOf(crn)) : notFound)],
    [
      'GET /v1/:crn/zones/:zone/dns_records',
      (call, crn, zone) =>
        zonesOf(crn).some(({ id }) => id === zone) ? list(call, named(state.all('dns-record', zone), call)) : notFound,
    ],
    [
      'GET /v1/:crn/zones/:zone/dns_records/:id',
      (_, _crn, zone, id) => {
        const record = state.get('dns-record', id);
        return record?.parent === zone ? ok({ success: true, result: served(record) }) : notFound;
      },
    ],
    [
      'DELETE /v1/:crn/zones/:zone/dns_records/:id',
      (_, _crn, zone, id) => {
        const record = state.get('dns-record', id);
        if (record?.parent !== zone) return notFound;
        state.drop(record);
        return ok({ success: true, result: { id } });
      },
    ],
  ];
}
