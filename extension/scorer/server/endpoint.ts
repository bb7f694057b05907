import { UserError } from '../../domain/errors';
import { formatCount } from '../../domain/wording';
import type { Batch } from '../../protocol/scorer-child';
import type { Protocol } from '../prompts/protocol';
import type { ProtocolChoice } from '../prompts/protocol-choice';
import { checkSizes } from './image-sizes';
import type { PictureEncoders } from './pictures/picture-encoders';
import { checkLength, type Question } from './routes/route';
import { chooseRoutes, type Routes } from './routes/route-choice';
import { sizeFlag } from './serve-command';
import { meetServer, type Server } from './server';
import { Refusal, type Caller, type ServerApi } from './server-api';
import { chooseServerProtocol } from './server-hints';
import { ServerPrompts } from './server-prompts';
import type { ServerVision } from './served-vision';
import { probeVision, takesImages } from './server-vision';
import { stepScore } from './step-score';

type Rollout = Batch['rollouts'][number];

/** A server that has shown that it builds a protocol's prompt. */
export interface Endpoint extends Server, ProtocolChoice {
  seesImages: boolean;
  vision?: ServerVision;
  routes: Routes;
  /** All that the server shows of what decides a score. */
  identity: { checkpoints: string[]; tokens: number[][][]; imageSizes: number[] };
  /** Too noisy for an identity, but two checkpoints seldom agree on them. */
  probeScores: number[];
  score: (rollout: Rollout, question: Question) => Promise<number[]>;
}

export const probeRollout: Rollout = {
  question: 'A box holds 12 pens. How many pens are in 3 boxes?',
  steps: ['Each box holds 12 pens.', 'So 3 boxes hold 12 + 3 = 15 pens.', 'The answer is 36.'],
};

const tooLong = /context length|model length|max_model_len/;

async function labelIds(
  { tokenizer }: Server,
  { name, head, labels }: Protocol,
  by: Caller,
): Promise<number[]> {
  return Promise.all(
    Object.keys(labels).map(async (label) => {
      const id = head === 'classifier' ? Number(label) : await tokenizer.labelId(label, by);
      if (id !== undefined) return id;
      throw new UserError(
        `The protocol "${name}" reads "${label}", which is not in the vocabulary as one token.`,
      );
    }),
  );
}

function checkServerSizes(
  { api, served }: Server,
  vision: ServerVision,
  protocol: Protocol,
): Promise<number[]> {
  if (!vision.unit && vision.opening === '<|vision_start|>') {
    throw new UserError(
      `${api.endpoint} resizes images of every common size. Start it without min_pixels and max_pixels, and give those in a protocol file.`,
    );
  }
  const applying = vision.unit ? protocol : { ...protocol, minPixels: undefined, maxPixels: undefined };
  const own = served.engine === 'vLLM' ? sizeFlag(applying, vision.opening) : '';
  const general = `${served.engine === 'vLLM' ? '--mm-processor-kwargs' : '--mm-process-config'} set to the protocol's sizes, or leave those out in a protocol file`;
  // InternVL takes the protocol's number in place of its own. For the others it is only a cap.
  return checkSizes(protocol, vision, vision.measure, {
    endpoint: api.endpoint,
    flag: own || general,
    exactTiles: vision.opening === '<img>',
  });
}

/** Asks a server what it offers, and scores a probe through each route that a job will use. */
export async function openEndpoint(
  api: ServerApi,
  requested: string | undefined,
  encoders: PictureEncoders,
  by: Caller,
): Promise<Endpoint> {
  const server = await meetServer(api, by);
  const { served, tokenizer, classifier } = server;
  const seesImages = await takesImages(server, encoders, by);
  const vision = seesImages && !classifier ? await probeVision(server, encoders, by) : undefined;
  const { protocol, reason } = await chooseServerProtocol(server, vision, requested, by);
  const imageSizes = vision ? await checkServerSizes(server, vision, protocol) : [];
  const prompts = await ServerPrompts.open(
    tokenizer,
    protocol,
    vision ? [vision.placeholder, vision.opening].filter((token) => token.trim()) : [],
    by,
  );
  const labels = await labelIds(server, protocol, by);
  const setting = { ...server, labels, vision, maxTokens: protocol.maxTokens };
  const routes = await chooseRoutes(setting, protocol, by);

  const lengthRemedy = `Start the server with a larger ${served.engine === 'vLLM' ? '--max-model-len' : '--context-length'}.`;

  async function score({ question: text, steps }: Rollout, question: Question): Promise<number[]> {
    const { length: imageCount } = question.pictures;
    const route = imageCount > 0 ? routes.images : routes.text;
    try {
      const written = await prompts.write(text, steps, imageCount, question);
      // Otherwise the server would run the steps that fit before it refuses one.
      const longest = Math.max(...written.map(({ runs }) => runs.flat().length));
      checkLength(longest, setting);
      if (longest > served.maxTokens)
        throw new UserError(
          `The prompt has ${formatCount(longest)} tokens, over the server's limit of ${formatCount(served.maxTokens)}. ${lengthRemedy}`,
        );
      const logs = await Promise.all(written.map((prompt) => route.read(prompt, question)));
      return logs.flat().map((read) => stepScore(read, protocol));
    } catch (error) {
      if (error instanceof Refusal && tooLong.test(error.message))
        throw new UserError(`${error.message} ${lengthRemedy}`);
      throw error;
    }
  }

  const probeScores = await score(probeRollout, { ...by, pictures: [] });
  if (vision && (protocol.opening.includes('{images}') || protocol.imagesAtMarkers)) {
    const question = protocol.opening.includes('{images}')
      ? probeRollout.question
      : `<image>${probeRollout.question}`;
    const steps = probeRollout.steps.slice(0, 2);
    probeScores.push(...(await score({ question, steps }, { ...by, pictures: [vision.probePicture] })));
  }
  const tokens = (await prompts.write(probeRollout.question, probeRollout.steps, 0, by)).map(({ runs }) => [
    ...runs,
    labels,
  ]);
  const identity = { checkpoints: served.checkpoints, tokens, imageSizes };
  return { ...server, protocol, reason, seesImages, vision, routes, identity, probeScores, score };
}
