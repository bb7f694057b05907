import { z } from 'zod';
import { messageOf, UserError } from '../../domain/errors';
import { chooseProtocol, type ModelHints, type ProtocolChoice } from '../prompts/protocol-choice';
import systemPrompts from '../prompts/system-prompts.json';
import type { Server } from './server';
import type { Caller } from './server-api';
import type { ServerVision } from './served-vision';

const tokenizerSchema = z.object({ bos_token: z.string().nullish() });
/** Stands in a protocol for a `bos_token` that the server does not tell. */
const unknownToken = '\0';
/** The side of a token in the Qwen models that published protocols give pixel limits for. */
const publishedUnit = 28;

async function firstTokenOf({ api, tokenizer }: Server, by: Caller): Promise<string | undefined> {
  const info = await api.askIfOffered('/tokenizer_info', undefined, tokenizerSchema, by);
  return info ? (info.bos_token ?? undefined) : ((await tokenizer.addedOpening(by)) ?? unknownToken);
}

async function serverHints(
  server: Server,
  vision: ServerVision | undefined,
  by: Caller,
): Promise<ModelHints> {
  const { api, served, tokenizer, classifier } = server;
  const isInternVl = vision?.opening === '<img>';
  // Any other refusal is met again, and shown, where a protocol needs the template.
  const hasTemplate = await tokenizer.encodeChat([{ role: 'user', content: 'a' }], by).then(
    () => true,
    (error) => !/chat.template/i.test(messageOf(error)),
  );
  return {
    name: [api.model, ...served.checkpoints].join(' '),
    imageOpening: vision?.opening,
    takesPublishedSizes: !vision || isInternVl || vision.unit === publishedUnit,
    firstToken: classifier && (await firstTokenOf(server, by)),
    renderChat: hasTemplate ? (turns) => tokenizer.render(turns, by) : undefined,
    // A server does not show the checkpoint's config, and this is what a published one falls back on.
    systemPrompt: () =>
      isInternVl
        ? { text: systemPrompts.internvl.text, source: "InternVL's template internvl2_5" }
        : undefined,
    hasPrmToken: () => tokenizer.isOneToken('<prm>', by),
    async joinsSpace(labels) {
      const ids = await Promise.all(labels.map((label) => tokenizer.labelId(` ${label}`, by)));
      return !ids.includes(undefined);
    },
    markedProtocol() {
      if (!classifier) return undefined;
      const reason = "detected from the server's /pooling";
      if (classifier.classes === undefined) return ['qwen-math-prm', reason];
      if (classifier.classes === 2) return ['token-classifier', reason];
      throw new UserError(
        `The classifier has ${classifier.classes} classes. Give the worth of each as "labels", in a protocol file that extends token-classifier.`,
      );
    },
  };
}

/** Chooses as for a checkpoint, from what the server shows of it. */
export async function chooseServerProtocol(
  server: Server,
  vision: ServerVision | undefined,
  requested: string | undefined,
  by: Caller,
): Promise<ProtocolChoice> {
  const choice = await chooseProtocol(await serverHints(server, vision, by), requested);
  if (!choice.protocol.opening.startsWith(unknownToken)) return choice;
  throw new UserError(
    `The protocol "${choice.protocol.name}" begins with the tokenizer's bos_token, if it has one, and ${server.api.endpoint} does not tell. Start it with --enable-tokenizer-info-endpoint.`,
  );
}
