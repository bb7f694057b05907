import { messageOf, UserError } from '../../domain/errors';
import { unwatchedJob } from '../../domain/job';
import type { Batch, BatchResult } from '../../protocol/scorer-child';
import type { Device, Scorer } from '../backend';
import type { Endpoint } from './endpoint';
import type { EndpointGroup } from './endpoint-group';
import { EndpointWorker } from './endpoint-worker';
import type { Picture } from './pictures/encoding';
import { PictureEncoders } from './pictures/picture-encoders';

/** Enough to fill a GPU where each question has one rollout. */
const questionsPerEndpoint = 128;

function deviceOf({ endpoints, notes }: EndpointGroup): Device {
  const distinct = (texts: (string | undefined)[]): string[] =>
    [...new Set(texts)].filter((text) => text !== undefined);
  const engines = distinct(endpoints.map(({ served }) => served.engine)).join(' and ');
  const place =
    endpoints.length > 1 ? `on ${endpoints.length} servers` : `at ${new URL(endpoints[0].api.endpoint).host}`;
  const routes = distinct(
    endpoints.map(({ vision, routes: { text, images } }) =>
      vision && images.name !== text.name ? `${text.name}; with images ${images.name}` : text.name,
    ),
  );
  return {
    name: `${engines} ${place}, through ${routes.join(' or ')}`,
    onCpu: false,
    refusals: [...notes, ...distinct(endpoints.map(({ routes }) => routes.advice))],
  };
}

/** Spreads questions over servers. A question stays on one, whose prefix cache then holds its images. */
export class ServerScorer implements Scorer {
  readonly device: Device;
  readonly identity: unknown;
  readonly variant = 'server';
  readonly seesImages: boolean;
  readonly lookahead: number;
  private readonly model: Endpoint;
  private readonly workers: EndpointWorker[];
  private readonly encoders = new PictureEncoders();
  private questions = 0;

  constructor(group: EndpointGroup) {
    [this.model] = group.endpoints;
    this.device = deviceOf(group);
    this.identity = [this.model.identity, group.version];
    this.seesImages = this.model.seesImages;
    this.lookahead = questionsPerEndpoint * group.endpoints.length;
    this.workers = group.endpoints.map(
      (endpoint) => new EndpointWorker(endpoint, () => this.working.length > 1),
    );
  }

  get alive(): boolean {
    return this.working.length > 0;
  }

  private get working(): EndpointWorker[] {
    return this.workers.filter(({ failure }) => failure === undefined);
  }

  async score({ images, rollouts, urgent }: Batch, signal = unwatchedJob.signal): Promise<BatchResult> {
    // Earlier questions go first, so that each is finished while the server still has its prefix.
    const priority = urgent ? ++this.questions : -++this.questions;
    let shown: Picture[] = [];
    try {
      const { protocol, vision } = this.model;
      if (this.seesImages && this.alive) shown = await this.encoders.encode(images, protocol, vision?.unit);
    } catch (error) {
      if (this.alive)
        return { outcomes: rollouts.map(() => ({ error: messageOf(error) })), transparent: false };
    }
    const pictures = shown.map(({ url }) => url);
    while (this.alive) {
      signal.throwIfAborted();
      const worker = this.working.reduce((best, next) => (next.load < best.load ? next : best));
      const outcomes = await worker.score(rollouts, { pictures, priority, signal });
      if (outcomes) return { outcomes, transparent: shown.some(({ transparent }) => transparent) };
      const lost = `${worker.failure} The other servers took over.`;
      if (this.alive && !this.device.refusals.includes(lost)) this.device.refusals.push(lost);
    }
    this.encoders.close();
    throw new UserError([...new Set(this.workers.map(({ failure }) => failure))].join(' '));
  }

  close(): void {
    for (const worker of this.workers) worker.stop('The scorer was closed.');
    this.encoders.close();
  }
}
