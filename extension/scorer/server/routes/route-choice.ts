import { UserError } from '../../../domain/errors';
import type { Protocol } from '../../prompts/protocol';
import type { Caller } from '../server-api';
import { chatRoute } from './chat';
import { completionsRoute, completionsSchema } from './completions';
import { generateRoute, offeredGeneration, onePassRoute } from './generate';
import { poolingRoute } from './pooling';
import { oneToken, type Route, type RouteSetting } from './route';
import { sglangRoute } from './sglang';

export interface Routes {
  text: Route;
  images: Route;
  /** The flag that would open a better route, and what for. */
  advice?: string;
}

/** A softmax over the labels is the same in every mode. A probability in the whole vocabulary is not. */
async function checkRawLogprobs({ api, labels }: RouteSetting, by: Caller): Promise<void> {
  const likeliest = async (fields: object): Promise<number> => {
    const body = { ...oneToken, prompt: [[labels[0]]], logprobs: 5, ...fields };
    const { choices } = await api.compute('/v1/completions', body, completionsSchema, by);
    const logs = Object.values(choices.at(0)?.logprobs?.top_logprobs[0] ?? {});
    return logs.reduce<number>((sum, log) => sum + Math.exp(log ?? -Infinity), 0);
  };
  // Logits do not add up as probabilities do, and processed probabilities give a forced token all the weight.
  const free = await likeliest({});
  const forced = await likeliest({ logprob_token_ids: [labels[0]], allowed_token_ids: [labels[0]] });
  if (free > 1e-5 && free < 1.001 && forced < 0.9999) return;
  throw new UserError(
    `${api.endpoint} does not report probabilities in the whole vocabulary, which the protocol reads. Start it with --logprobs-mode raw_logprobs.`,
  );
}

/** The best routes that the server offers, found by trying them. */
export async function chooseRoutes(setting: RouteSetting, protocol: Protocol, by: Caller): Promise<Routes> {
  const { api, served, classifier, vision } = setting;
  const only = (route: Route): Routes => ({ text: route, images: route });
  if (protocol.head === 'classifier') {
    if (classifier) return only(poolingRoute(setting));
    throw new UserError(
      `The protocol "${protocol.name}" reads a classifier, and ${api.endpoint} has no /pooling. Serve a token classifier with vLLM and --runner pooling.`,
    );
  }
  if (classifier) {
    throw new UserError(
      `The protocol "${protocol.name}" reads label tokens, and ${api.endpoint} serves a classifier. Choose another protocol, or start it with --runner generate.`,
    );
  }
  if (served.engine === 'SGLang') return only(sglangRoute(setting));
  if (protocol.head === 'vocabulary') await checkRawLogprobs(setting, by);

  const [text, images] = [completionsRoute(setting), generateRoute(setting)];
  switch (await offeredGeneration(setting, by)) {
    case 'one pass':
      return { text: onePassRoute(setting, text), images: onePassRoute(setting, images) };
    case 'steps':
      return { text, images };
    case 'none':
      return {
        text,
        images: vision ? await chatRoute(setting, vision, protocol.system, by) : text,
        advice: 'With --enable-scale-out, vLLM on a GPU reads all of a rollout in one pass.',
      };
  }
}
