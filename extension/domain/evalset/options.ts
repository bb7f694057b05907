import { UserError } from '../errors';

export const balances = ['source', 'policy', 'none'] as const;

export interface PlanOptions {
  name: string;
  /** In rollouts. The last question is taken whole, so a set may hold a few more. */
  size: number;
  seed: number;
  filter: string;
  balance: (typeof balances)[number];
  /** The share of the rollouts that go to `dev.jsonl`. */
  dev: number;
  annotators: string[];
  /** Annotators for each rollout. At 1.2, a fifth of the questions have two. */
  overlap: number;
  splitSize: number;
  /** How many rollouts have known answers, and go to everyone. */
  gold: number;
}

export const defaultPlan: PlanOptions = {
  name: 'eval-set',
  size: 300,
  seed: 0,
  filter: '',
  balance: 'source',
  dev: 0,
  annotators: [],
  overlap: 2,
  splitSize: 300,
  gold: 0,
};

export const maxSetSize = 50_000;
/** How many are taken from a file of gold items when no number is given. */
export const defaultGoldFromFile = 10;

/** Names become file names on every system, so they are plain. */
export function isPlainName(name: string): boolean {
  return (
    /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._@'-]{0,59}$/u.test(name) &&
    !/[ .]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i.test(name)
  );
}

/** As people type a list: with commas, semicolons or line breaks. */
export function parseNames(text: string): string[] {
  return text
    .normalize('NFC')
    .split(/[,;\n，、]/)
    .map((name) => name.trim())
    .filter((name) => name !== '');
}

export function checkOptions({ name, annotators, overlap }: PlanOptions): void {
  if (annotators.length === 0) throw new UserError('Name at least one annotator.');
  const odd = [name, ...annotators].find((each) => !isPlainName(each));
  if (odd !== undefined) {
    throw new UserError(
      `"${odd}" cannot be a file's name. Use up to 60 letters, digits, spaces and . _ - @, beginning with a letter or digit.`,
    );
  }
  const folded = annotators.map((each) => each.toLowerCase());
  const twice = annotators.find((_, at) => folded.indexOf(folded[at]) !== at);
  if (twice) throw new UserError(`The annotator ${twice} is named twice.`);
  if (overlap > annotators.length)
    throw new UserError(`An overlap of ${overlap} needs at least ${Math.ceil(overlap)} annotators.`);
}
