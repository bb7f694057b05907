import { createHash } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import sharp from 'sharp';
import { listen } from './loopback';

const controls = [
  '<|im_start|>',
  '<|im_end|>',
  '<|vision_start|>',
  '<|image_pad|>',
  '<|vision_end|>',
  '◁odd▷',
];
/** One token, but not a control token. */
const added = [...controls, '<think>'];
const addedPattern = new RegExp(`(${added.map((token) => token.replaceAll('|', '\\|')).join('|')})`);
const pad = added.indexOf('<|image_pad|>');
export const placeholder = '<|vision_start|><|image_pad|><|vision_end|>';

/** Each character is a token. */
export const plainIds = (words: string) => [...words].map((letter) => letter.codePointAt(0)! + added.length);
export const encode = (words: string) =>
  words.split(addedPattern).flatMap((part, at) => (at % 2 ? [added.indexOf(part)] : plainIds(part)));
const spell = (id: number) => added[id] ?? String.fromCodePoint(id - added.length);

/** The logarithm of `label`'s probability after `ids`. Any change to them changes it. */
export const logOf = (ids: number[], label: number, weights = 'a') =>
  -1 - createHash('md5').update(`${weights} ${label} ${ids}`).digest()[0] / 64;

/** An image has a token for each square of 28 pixels. */
async function expand(ids: number[], urls: string[] = []) {
  const sizes = await Promise.all(
    urls.map((url) => sharp(Buffer.from(url.split(',')[1], 'base64')).metadata()),
  );
  const counts = sizes.map(({ width, height }) => Math.round(width / 28) * Math.round(height / 28));
  return ids.flatMap((id) => (id === pad ? Array<number>(counts.shift() ?? 1).fill(pad) : [id]));
}

function render({ messages }) {
  const partsOf = (content) => (typeof content === 'string' ? [{ text: content }] : content);
  const turns = messages.map(
    ({ role, content }) =>
      `<|im_start|>${role}\n${partsOf(content)
        .map((part) => part.text ?? placeholder)
        .join('')}<|im_end|>\n`,
  );
  const urls = messages.flatMap(({ content }) =>
    partsOf(content).flatMap((part) => part.image_url?.url ?? []),
  );
  return { prompt: `${turns.join('')}<|im_start|>assistant\n`, urls };
}

function npy(rows: number[][]) {
  const header =
    `{'descr': '<f4', 'fortran_order': False, 'shape': (${rows.length}, ${rows[0].length}), }`.padEnd(117) +
    '\n';
  const opening = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}`, 'latin1');
  return Buffer.concat([opening, Buffer.from(Float32Array.from(rows.flat()).buffer)]).toString('base64');
}

export interface StandIn {
  /** vLLM is started with --enable-scale-out, and with `onePass` has the V2 model runner. */
  engine?: 'vllm' | 'sglang';
  onePass?: boolean;
  images?: boolean;
  /** The checkpoint's path, and what its probabilities follow from. */
  root?: string;
  weights?: string;
  key?: string;
  /** Runs before each answer. It may hold the answer back, or give a status and body in its place. */
  interfere?: (
    path: string,
    body,
    prompt: string,
  ) => Promise<[number, object] | void> | [number, object] | void;
}

class Refusal extends Error {}

function vllmRoutes(standIn: StandIn) {
  const log = (ids: number[], label: number) => logOf(ids, label, standIn.weights);
  const cached = new Set<string>();
  const chat = async (body) => {
    const { prompt, urls } = render(body);
    if (urls.length > 0 && !standIn.images) throw new Refusal('prm is not a multimodal model');
    return { prompt, ids: await expand(encode(prompt), urls) };
  };
  return {
    '/v1/models': () => ({
      data: [{ id: 'prm', owned_by: 'vllm', root: standIn.root ?? 'prm', max_model_len: 8192 }],
    }),
    async '/tokenize'(body) {
      const tokens = body.messages ? (await chat(body)).ids : encode(body.prompt);
      return { tokens, token_strs: body.return_token_strs ? tokens.map(spell) : null };
    },
    '/detokenize': ({ tokens }) => ({ prompt: tokens.map(spell).join('') }),
    '/v1/chat/completions': async (body) => ({ prompt_text: (await chat(body)).prompt }),
    '/v1/completions'({ prompt, logprob_token_ids: labels, allowed_token_ids: allowed }) {
      if (!labels) return { choices: [{ text: allowed[0] < controls.length ? '' : spell(allowed[0]) }] };
      const top = (ids) => Object.fromEntries(labels.map((id) => [`token_id:${id}`, log(ids, id)]));
      return {
        choices: prompt.map((ids, index) => ({ index, logprobs: { top_logprobs: [top(ids)] } })).reverse(),
      };
    },
    async '/inference/v1/generate'({ token_ids, content_parts, sampling_params: sampling }) {
      const ids = await expand(
        token_ids,
        content_parts?.map(({ url }) => url),
      );
      const {
        prompt_logprob_token_ids: rows,
        prompt_logprob_start: start,
        logprob_token_ids: labels,
      } = sampling;
      if (rows && !standIn.onePass)
        throw new Refusal('prompt_logprob_token_ids requires the V2 model runner');
      if (rows && rows.length !== ids.length - 1 - start)
        throw new Refusal('prompt_logprob_token_ids has the wrong number of rows');
      // A prefill that starts past the first row gives no rows.
      const firstRow = ids.slice(0, start + 1).join();
      const skipped = sampling.skip_reading_prefix_cache === false && cached.has(firstRow);
      if (rows) cached.add(firstRow);
      const top_logprobs = labels?.map((id) => ({ token_id: id, logprob: log(ids, id) }));
      return {
        prompt_token_ids: ids,
        prompt_token_id_logprobs:
          rows && !skipped
            ? npy(rows.map((row, at) => row.map((id) => log(ids.slice(0, start + at + 1), id))))
            : null,
        choices: [{ logprobs: labels ? { content: [{ top_logprobs }] } : null }],
      };
    },
  };
}

function sglangRoutes(standIn: StandIn) {
  return {
    '/v1/models': () => ({
      data: [
        { id: 'prm', owned_by: 'sglang', root: 'prm', max_model_len: 8192 },
        { id: 'tuned', owned_by: 'sglang', root: '/runs/tuned', parent: 'prm', max_model_len: null },
      ],
    }),
    '/model_info': () => ({
      model_path: standIn.root ?? 'prm',
      weight_version: 'default',
      has_image_understanding: !!standIn.images,
    }),
    '/tokenize': (body) => ({ tokens: encode(body.messages ? render(body).prompt : body.prompt) }),
    '/detokenize'({ tokens, skip_special_tokens: skip = true }) {
      const decode = (ids) => ids.map((id) => (skip && id < controls.length ? '' : spell(id))).join('');
      return { text: Array.isArray(tokens[0]) ? tokens.map(decode) : decode(tokens) };
    },
    async '/generate'({
      input_ids,
      text: prompt,
      image_data,
      logprob_start_len: start,
      token_ids_logprob: labels,
      lora_path,
    }) {
      const ids = await expand(input_ids ?? encode(prompt), image_data);
      if (!labels) return { meta_info: { prompt_tokens: ids.length } };
      const log = (length: number, id: number) =>
        logOf(ids.slice(0, length), id, lora_path ?? standIn.weights);
      const entry = (length: number) => labels.map((id) => [log(length, id), id, null]);
      const tail = ids.slice(start);
      return {
        meta_info: {
          prompt_tokens: ids.length,
          input_token_logprobs: tail.map((id, at) => [at === 0 ? null : log(start + at, id), id, null]),
          input_token_ids_logprobs: tail.map((_, at) => (at === 0 ? null : entry(start + at))),
          output_token_ids_logprobs: [entry(ids.length)],
        },
      };
    },
  };
}

/** A server for the routes that no engine answers without a GPU, and for faults. Its replies follow their source. */
export async function startStandIn(standIn: StandIn = {}) {
  const routes = standIn.engine === 'sglang' ? sglangRoutes(standIn) : vllmRoutes(standIn);
  const requests: { path: string; body; prompt: string }[] = [];
  const state = { open: 0 };
  const server = createServer(async (request, response) => {
    const path = request.url!;
    const body = JSON.parse((await text(request).catch(() => '')) || '{}');
    const ids = body.token_ids ?? body.input_ids ?? (body.logprob_token_ids && body.prompt?.at(-1));
    const prompt = body.text ?? ids?.map(spell).join('') ?? '';
    requests.push({ path, body, prompt });
    state.open++;
    response.on('close', () => state.open--);
    const answer = async (): Promise<[number, object]> => {
      const { authorization } = request.headers;
      if (standIn.key && authorization !== `Bearer ${standIn.key}`)
        return [401, { error: { message: `Bad ${authorization}` } }];
      const instead = await standIn.interfere?.(path, body, prompt);
      return instead || (routes[path] ? [200, await routes[path](body)] : [404, { detail: 'Not Found' }]);
    };
    const [status, reply] = await answer().catch((error): [number, object] => [
      error instanceof Refusal ? 400 : 422,
      { error: { message: error.message } },
    ]);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  });
  const port = await listen(server);
  return {
    endpoint: `http://127.0.0.1:${port}/v1`,
    standIn,
    requests,
    state,
    stop: () => server.close().closeAllConnections(),
    restart: () => server.listen(port, '127.0.0.1'),
  };
}
