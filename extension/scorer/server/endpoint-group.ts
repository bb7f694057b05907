import { isDeepStrictEqual } from 'node:util';
import { normaliseEndpoint } from '../../domain/endpoint';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { openEndpoint, type Endpoint } from './endpoint';
import { PictureEncoders } from './pictures/picture-encoders';
import { laterVersionMark, probeGap } from './probe-scores';
import { EndpointFailure, ServerApi, type ServerAccess } from './server-api';

export interface ServerModel {
  endpoints: ServerAccess[];
  /** As the servers name it. */
  model: string;
  /** A built-in protocol's name or the path of a protocol file. */
  protocol?: string;
}

/** Servers of one model. */
export interface EndpointGroup {
  endpoints: Endpoint[];
  /** Set where other weights were once served from the same path. */
  version?: string;
  /** What users should know, such as why another server is left out. */
  notes: string[];
}

/** How two servers differ, if they would not give the same scores. */
export function differenceOf(a: Endpoint, b: Endpoint): string | undefined {
  const [first, second] = [a, b].map(({ served }) => served.checkpoints.join(' + '));
  if (first !== second) return `one has ${first} and the other ${second}`;
  if (!isDeepStrictEqual(a.protocol, b.protocol) || !isDeepStrictEqual(a.identity.tokens, b.identity.tokens))
    return 'their tokenizers or chat templates differ';
  if (!isDeepStrictEqual(a.identity, b.identity)) return 'they size images differently';
  const gap = probeGap(a.probeScores, b.probeScores);
  return gap && `their scores of the same rollout differ by ${gap}`;
}

/** A server that does not answer is left out, so that the command of a job that lost one still resumes it. */
export async function openGroup(
  { endpoints: given, model, protocol }: ServerModel,
  job: Job,
): Promise<EndpointGroup> {
  const distinct = new Map(given.map((access) => [normaliseEndpoint(access.endpoint), access]));
  if (distinct.size === 0) throw new UserError('Name at least one endpoint.');
  job.report({
    stage: distinct.size > 1 ? 'Checking the servers' : 'Checking the server',
    done: 0,
    total: 0,
  });
  const apis = [...distinct.values()].map((access) => new ServerApi(access, model));
  const encoders = new PictureEncoders();
  const results = await Promise.allSettled(
    apis.map((api) => openEndpoint(api, protocol, encoders, { signal: job.signal })),
  );
  encoders.close();
  job.signal.throwIfAborted();

  const group: EndpointGroup = { endpoints: [], notes: [] };
  for (const result of results) {
    if (result.status === 'fulfilled') group.endpoints.push(result.value);
    else if (result.reason instanceof EndpointFailure && (result.reason.status ?? 500) >= 500)
      group.notes.push(result.reason.message);
    else throw result.reason;
  }
  const [first, ...others] = group.endpoints;
  if (!first) throw new EndpointFailure(group.notes.join(' '));
  for (const other of others) {
    const difference = differenceOf(first, other);
    if (difference)
      throw new UserError(
        `${first.api.endpoint} and ${other.api.endpoint} do not serve the same model as "${model}": ${difference}.`,
      );
  }
  group.version = await laterVersionMark(first);
  if (group.version)
    group.notes.push(
      `"${model}" has other weights than when it was first served under this name, so it has its own score set.`,
    );
  return group;
}
