import { z } from 'zod';
import { UserError } from '../../domain/errors';
import { probeClassifier, type Classifier } from './classifier';
import { describeModel, type ServedModel } from './served-model';
import type { Caller, ServerApi } from './server-api';
import { ServerTokenizer } from './server-tokenizer';

/** A model on a server, before a protocol is chosen. */
export interface Server {
  api: ServerApi;
  served: ServedModel;
  tokenizer: ServerTokenizer;
  /** Set where the model is a classifier, which generates nothing. */
  classifier?: Classifier;
}

export async function meetServer(api: ServerApi, by: Caller): Promise<Server> {
  const served = await describeModel(api, by);
  const shape = z.object({ tokens: z.array(z.number()).min(2) });
  const sample = await api.askIfOffered('/tokenize', { prompt: 'One two three' }, shape, by);
  if (!sample) {
    throw new UserError(
      `${api.endpoint} has no /tokenize beside its /v1. Scoring needs vLLM or SGLang, with no gateway that hides their own routes.`,
    );
  }
  const classifier = served.engine === 'vLLM' ? await probeClassifier(api, sample.tokens, by) : undefined;
  return { api, served, classifier, tokenizer: new ServerTokenizer(api, served.engine, !classifier) };
}
