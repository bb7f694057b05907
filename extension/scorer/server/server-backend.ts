import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import type { Backend } from '../backend';
import { digestOf } from '../checkpoint/fingerprint';
import type { Endpoint } from './endpoint';
import { differenceOf, openGroup, type EndpointGroup, type ServerModel } from './endpoint-group';
import { describeSizes } from './image-sizes';
import { EndpointFailure } from './server-api';
import { ServerScorer } from './server-scorer';

function describeImages({ seesImages, vision, protocol }: Endpoint): string {
  if (vision) return describeSizes(protocol, vision);
  return seesImages
    ? "None: vLLM's /pooling takes none here, so a rollout with images gets an error"
    : 'None: this model reads only text';
}

/** The servers may have changed since they were first met, and their scores must not join the earlier ones. */
async function reopen(options: ServerModel, earlier: Endpoint, job: Job): Promise<EndpointGroup> {
  const group = await openGroup(options, job).catch((error: unknown) => {
    if (!(error instanceof EndpointFailure)) throw error;
    throw new UserError(
      `No server is left. ${error.message} The scores so far are kept, and scoring again resumes.`,
    );
  });
  const difference = differenceOf(earlier, group.endpoints[0]);
  if (!difference) return group;
  throw new UserError(
    `"${options.model}" is no longer the model that was chosen: ${difference}. Choose it again.`,
  );
}

/** Scores through vLLM or SGLang. It fails, naming the flag, unless each server builds the protocol's prompt. */
export async function serverBackend(options: ServerModel, job: Job): Promise<Backend> {
  const group = await openGroup(options, job);
  const [first] = group.endpoints;
  const { protocol, reason, served, identity } = first;
  let started = false;
  return {
    name: options.model,
    protocol,
    reason,
    location: group.endpoints.map(({ api }) => api.endpoint).join(', '),
    architecture: `${served.checkpoints.join(' with the LoRA adapter ')}, served by ${served.engine}`,
    images: describeImages(first),
    // A digest, since the options hold the servers' keys.
    key: digestOf([options, identity, group.version, protocol, reason]),
    async start(startJob) {
      const current = started ? await reopen(options, first, startJob) : group;
      started = true;
      return new ServerScorer(current);
    },
  };
}
