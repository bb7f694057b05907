import { z } from 'zod';
import { UserError } from '../../domain/errors';
import { measureSizes, total, type MeasureImage } from './image-sizes';
import type { PictureEncoders } from './pictures/picture-encoders';
import { sglangLength } from './routes/sglang';
import type { ServerVision } from './served-vision';
import { unlessRefused, type Caller } from './server-api';
import type { Server } from './server';
import { templateSettings, type Message } from './server-tokenizer';

const [before, after] = ['PRMLENSBEFORE', 'PRMLENSAFTER'];
const takesNoImages = /not a multimodal model|cannot take images|At most 0 image/;
const promptTextSchema = z.object({ prompt_text: z.string() });
const sglangSchema = z.object({ has_image_understanding: z.boolean() });

export const imagePart = (url: string): object => ({ type: 'image_url', image_url: { url } });

function turnWith(url?: string): Message[] {
  const [first, last] = [before, after].map((text) => ({ type: 'text', text }));
  return [{ role: 'user', content: url ? [first, imagePart(url), last] : [first, last] }];
}

/** What `longer` has in the place where it differs from `shorter`. */
function insertion<Items extends ArrayLike<unknown>>(longer: Items, shorter: Items): [number, number] {
  let [start, end] = [0, 0];
  while (start < shorter.length && longer[start] === shorter[start]) start++;
  while (
    end < shorter.length - start &&
    longer[longer.length - 1 - end] === shorter[shorter.length - 1 - end]
  )
    end++;
  return [start, longer.length - end];
}

/** The lengths of the stretches of the commonest token. */
function stretchesOf(ids: number[]): number[] {
  const counts = new Map<number, number>();
  for (const id of ids) counts.set(id, (counts.get(id) ?? 0) + 1);
  const [[commonest]] = [...counts].sort((a, b) => b[1] - a[1]);
  const marks = ids.map((id) => (id === commonest ? 'x' : ' ')).join('');
  return marks
    .trim()
    .split(/ +/)
    .map(({ length }) => length);
}

/** A template that takes a turn as one string gets its images in front of the text. */
function placeholderIn(
  text: string,
  plain: string,
): Pick<ServerVision, 'placeholder' | 'inPlace' | 'trailer'> {
  const between = text.slice(text.indexOf(before) + before.length, text.indexOf(after));
  const inPlace = between.trim() !== '';
  const written = inPlace ? between : text.slice(plain.indexOf(before), text.indexOf(before));
  const placeholder = written.trim();
  if (!placeholder)
    throw new UserError("The server's chat template drops images. Start it with another --chat-template.");
  return { placeholder, inPlace, trailer: inPlace ? written.slice(written.trimEnd().length) : '' };
}

async function cheapestPicture(measure: MeasureImage, encoders: PictureEncoders): Promise<string> {
  // Some models enlarge every image, and then a flat one has the fewest tiles.
  const width = total(await measure(448, 56)) < total(await measure(56, 56)) ? 448 : 56;
  return encoders.grey(width, 56);
}

function remembering(measure: MeasureImage): MeasureImage {
  const known = new Map<string, Promise<number[]>>();
  return (width, height) => {
    const counts = known.get(`${width} ${height}`) ?? measure(width, height);
    known.set(`${width} ${height}`, counts);
    return counts;
  };
}

export async function takesImages(
  { api, tokenizer, served }: Server,
  encoders: PictureEncoders,
  by: Caller,
): Promise<boolean> {
  if (served.engine === 'SGLang') {
    const info =
      (await api.askIfOffered('/model_info', undefined, sglangSchema, by)) ??
      (await api.ask('/get_model_info', undefined, sglangSchema, by));
    return info.has_image_understanding;
  }
  const messages = turnWith(await encoders.grey(56, 56));
  return (await unlessRefused(tokenizer.encodeChat(messages, by), takesNoImages)) !== undefined;
}

/** vLLM's /tokenize expands images without running the model. Only a chat reply shows their placeholder. */
async function vllmVision(
  { api, tokenizer }: Server,
  encoders: PictureEncoders,
  by: Caller,
): Promise<ServerVision> {
  const plainIds = await tokenizer.encodeChat(turnWith(), by);
  const measure = remembering(async (width, height) => {
    const ids = await tokenizer.encodeChat(turnWith(await encoders.grey(width, height)), by);
    return stretchesOf(ids.slice(...insertion(ids, plainIds)));
  });
  const probePicture = await cheapestPicture(measure, encoders);
  const messages = turnWith(probePicture);
  const body = { messages, max_tokens: 1, return_prompt_text: true, ...templateSettings };
  const { prompt_text: text } = await api.compute('/v1/chat/completions', body, promptTextSchema, by);
  const found = placeholderIn(text, await tokenizer.render(turnWith(), by));
  const [head, tail] = await Promise.all(
    text.split(found.placeholder).map((part) => tokenizer.idsOf(part, by)),
  );
  const ids = await tokenizer.encodeChat(messages, by);
  const edges = [ids[head.length], ids[ids.length - tail.length - 1]];
  return {
    ...found,
    ...(await measureSizes(measure)),
    placeholderIds: await tokenizer.idsOf(found.placeholder, by),
    opening: await tokenizer.decode([edges[0]], by),
    edges,
    measure,
    probePicture,
  };
}

/** SGLang's /tokenize shows the placeholder, and only running the model tells how long an image is. */
async function sglangVision(server: Server, encoders: PictureEncoders, by: Caller): Promise<ServerVision> {
  const { tokenizer } = server;
  const text = await tokenizer.render(turnWith(await encoders.grey(56, 56)), by);
  const found = placeholderIn(text, await tokenizer.render(turnWith(), by));
  const { ids: placeholderIds, spellings } = await tokenizer.encode(found.placeholder, by);
  const [brackets, textTokens] = [2, (await tokenizer.idsOf(after, by)).length];
  const measure = remembering(async (width, height) => {
    const picture = await encoders.grey(width, height);
    return [(await sglangLength(server, found.placeholder + after, [picture], by)) - textTokens - brackets];
  });
  // InternVL's placeholder holds none of the tokens that its processor puts there.
  const isInternVl = await tokenizer.isOneToken('<IMG_CONTEXT>', by);
  return {
    ...found,
    ...(await measureSizes(measure)),
    placeholderIds,
    opening: isInternVl ? '<img>' : spellings[0],
    edges: [],
    measure,
    probePicture: await cheapestPicture(measure, encoders),
  };
}

/** Learns from a few grey images how the model takes images. */
export function probeVision(server: Server, encoders: PictureEncoders, by: Caller): Promise<ServerVision> {
  return (server.served.engine === 'SGLang' ? sglangVision : vllmVision)(server, encoders, by);
}
