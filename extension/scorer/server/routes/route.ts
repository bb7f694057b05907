import { UserError } from '../../../domain/errors';
import { formatCount } from '../../../domain/wording';
import type { Server } from '../server';
import type { Caller } from '../server-api';
import type { ServerPrompt } from '../server-prompts';
import type { ServerVision } from '../served-vision';

/** The logarithm of each label's probability at one read, where the server gave it. */
export type LabelLogs = (number | null | undefined)[];

/** The rollouts of a question share one of these. */
export interface Question extends Caller {
  /** Data URLs. */
  pictures: string[];
  /** How many tokens the server adds by expanding the pictures, for routes that must know beforehand. */
  growth?: Promise<number>;
}

/** One way to get a prompt's label probabilities out of a server. */
export interface Route {
  /** Such as "/v1/completions, a request a step". */
  name: string;
  read: (prompt: ServerPrompt, question: Question) => Promise<LabelLogs[]>;
}

export interface RouteSetting extends Server {
  /** Token ids, or a classifier's classes. */
  labels: number[];
  /** The protocol's limit. The server applies its own. */
  maxTokens: number;
  vision?: ServerVision;
}

/** A checkpoint's generation_config would otherwise bend the probabilities of a server that reports processed ones. */
export const oneToken = {
  max_tokens: 1,
  temperature: 1,
  top_p: 1,
  top_k: -1,
  min_p: 0,
  repetition_penalty: 1,
  presence_penalty: 0,
  frequency_penalty: 0,
};

export function promptMismatch({ api }: RouteSetting, remedy: string): UserError {
  return new UserError(`${api.endpoint} does not build the protocol's prompt. ${remedy}`);
}

export function checkLength(tokens: number, { maxTokens }: RouteSetting): void {
  if (tokens > maxTokens)
    throw new UserError(
      `The prompt has ${formatCount(tokens)} tokens, over the limit of ${formatCount(maxTokens)}.`,
    );
}

/** The runs up to the token `read` of the last. */
export function runsUpTo({ runs }: ServerPrompt, read: number): number[][] {
  return [...runs.slice(0, -1), runs[runs.length - 1].slice(0, read + 1)];
}

export function withPlaceholders(runs: number[][], { vision }: RouteSetting): number[] {
  return runs.flatMap((run, at) => (at === 0 ? run : [...(vision?.placeholderIds ?? []), ...run]));
}

export function picturesIn({ images }: ServerPrompt, { pictures }: Question): string[] {
  return images.map((image) => pictures[image]);
}

/** For routes on which the server tokenizes the text itself. */
export function checkNothingQuoted({ quoted }: ServerPrompt): void {
  if (quoted === undefined) return;
  throw new UserError(
    `The text holds ${quoted}, which this server would take for a control token in a prompt with images. Use vLLM, started with --enable-scale-out.`,
  );
}

/** Checks that the tokens which the server ran are the runs, with one whole image in each gap. */
export function checkPrompt(
  ran: number[],
  runs: number[][],
  setting: RouteSetting,
  remedy = 'Its image processor changes the text around an image, so score without --endpoint.',
): void {
  checkLength(ran.length, setting);
  const [first, last] = setting.vision?.edges ?? [];
  // An image may be framed in line breaks, which join with those beside it into other tokens.
  const loose = setting.vision?.opening.trim() === '';
  const list = (ids: number[]): string => `,${ids.join(',')},`;
  const stretches = runs.map((run, at) => {
    const [opens, closes] = [at > 0, at < runs.length - 1];
    if (loose) return list(run.slice(opens ? 1 : 0, closes ? -1 : undefined)).replace(',,', ',');
    return list([...(opens ? [last] : []), ...run, ...(closes ? [first] : [])]);
  });
  const text = list(ran);
  let place = 0;
  const matches = stretches.every((stretch, at) => {
    const found = at === runs.length - 1 ? text.length - stretch.length : text.indexOf(stretch, place);
    const fits = found >= place && text.startsWith(stretch, found) && (at > 0 || found === 0);
    place = found + stretch.length - 1;
    return fits;
  });
  if (!matches) throw promptMismatch(setting, remedy);
}
