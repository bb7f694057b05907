import { z } from 'zod';
import { UserError } from '../../../domain/errors';
import { unlessRefused, type Caller } from '../server-api';
import type { ServerPrompt } from '../server-prompts';
import { choicesSchema, firstTokenCandidates } from './first-token';
import {
  checkLength,
  checkPrompt,
  oneToken,
  picturesIn,
  runsUpTo,
  withPlaceholders,
  type Question,
  type Route,
  type RouteSetting,
} from './route';

const path = '/inference/v1/generate';

const generateSchema = z.object({
  prompt_token_ids: z.array(z.number()),
  prompt_token_id_logprobs: z.string().nullish(),
  choices: choicesSchema(z.object({ token_id: z.number() })),
});

function bodyOf(ids: number[], pictures: string[], sampling: object): object {
  return {
    token_ids: ids,
    ...(pictures.length > 0 && { content_parts: pictures.map((url) => ({ type: 'image_url', url })) }),
    sampling_params: { ...oneToken, ...sampling },
    return_token_ids: true,
  };
}

/** NumPy's format: a header that names the type and shape, then the values row by row. */
function rowsOfNpy(base64: string, rows: number, columns: number): number[][] {
  const bytes = Buffer.from(base64, 'base64');
  const start = bytes.length - 4 * rows * columns;
  const header = bytes.toString('latin1', 0, Math.max(0, start));
  if (!["'<f4'", "'fortran_order': False", `(${rows}, ${columns})`].every((fact) => header.includes(fact)))
    throw new UserError(`The server's "prompt_token_id_logprobs" is not ${rows} rows of ${columns} floats.`);
  return Array.from({ length: rows }, (_, row) =>
    Array.from({ length: columns }, (_, column) => bytes.readFloatLE(start + 4 * (row * columns + column))),
  );
}

/** Which of the two routes below the server has. */
export async function offeredGeneration(
  { api, labels }: RouteSetting,
  by: Caller,
): Promise<'none' | 'steps' | 'one pass'> {
  const ids = [labels[0], labels[0]];
  // An older vLLM has the route, but does not tell which tokens it ran.
  if (!(await unlessRefused(api.askIfOffered(path, bodyOf(ids, [], {}), generateSchema, by)))) return 'none';
  const body = bodyOf(ids, [], { prompt_logprob_start: 0, prompt_logprob_token_ids: [labels] });
  const reply = await unlessRefused(api.compute(path, body, generateSchema, by));
  return reply?.prompt_token_id_logprobs ? 'one pass' : 'steps';
}

/** Takes tokens beside images, so any protocol and any text fits. */
export function generateRoute(setting: RouteSetting): Route {
  const { api, labels } = setting;
  // The reply is cut to `logprobs` entries with the sampled token first, so that token must be a label.
  const sampling = { logprobs: labels.length, logprob_token_ids: labels, allowed_token_ids: labels };
  return {
    name: `${path}, a request a step`,
    read: (prompt, question) =>
      Promise.all(
        prompt.reads.map(async (read) => {
          const runs = runsUpTo(prompt, read);
          const body = bodyOf(withPlaceholders(runs, setting), picturesIn(prompt, question), sampling);
          const reply = await api.compute(path, body, generateSchema, question);
          checkPrompt(reply.prompt_token_ids, runs, setting);
          const found = firstTokenCandidates(reply.choices);
          return labels.map((id) => found?.find(({ token_id }) => token_id === id)?.logprob);
        }),
      ),
  };
}

/** `bySteps` reads what one pass cannot, and what it would not read sooner. */
export function onePassRoute(setting: RouteSetting, bySteps: Route): Route {
  const { api, labels } = setting;

  /** Runs the opening, which the rollouts then find in the prefix cache. */
  async function growthOf(prompt: ServerPrompt, question: Question): Promise<number> {
    if (prompt.images.length === 0) return 0;
    const ids = withPlaceholders(runsUpTo(prompt, 0), setting);
    const reply = await api.compute(
      path,
      bodyOf(ids, picturesIn(prompt, question), {}),
      generateSchema,
      question,
    );
    return reply.prompt_token_ids.length - ids.length;
  }

  return {
    name: `${path}, one pass a rollout`,
    async read(prompt, question) {
      const { runs, reads } = prompt;
      if (reads.length === 1) return bySteps.read(prompt, question);
      const ids = withPlaceholders(runs, setting);
      const length = ids.length + (await (question.growth ??= growthOf(prompt, question)));
      checkLength(length, setting);
      const rows = reads[reads.length - 1] - reads[0] + 1;
      // The last position has no row, so a token is appended.
      const body = bodyOf([...ids, labels[0]], picturesIn(prompt, question), {
        prompt_logprob_start: length - rows,
        prompt_logprob_token_ids: Array.from({ length: rows }, () => labels),
        skip_reading_prefix_cache: false,
      });
      const reply = await api.compute(path, body, generateSchema, question);
      checkPrompt(reply.prompt_token_ids.slice(0, -1), runs, setting);
      // vLLM gives no rows once its cache holds the first read. It then holds every step, so those cost little.
      if (!reply.prompt_token_id_logprobs) return bySteps.read(prompt, question);
      const table = rowsOfNpy(reply.prompt_token_id_logprobs, rows, labels.length);
      return reads.map((read) => table[read - reads[0]]);
    },
  };
}
