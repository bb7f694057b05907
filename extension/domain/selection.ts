import { bisScore } from './bis';
import type { CorrectionRule } from './review/corrections';

export const methods = ['bis', 'random', 'low-mc', 'mixed', 'reliable'] as const;
export type Method = (typeof methods)[number];

/** A source's rollouts, one value each. */
interface RankedTerms {
  mixture: Float64Array;
  reliability: Float64Array;
  meanMc: Float64Array;
}

interface MethodRule {
  name: string;
  /** What it keeps. */
  keeps: string;
  /** Each rollout's key, in a new array. The highest is kept first. `draws` gives a seed's numbers from 0 to 1. */
  keys: (terms: RankedTerms, ranking: Ranking, draws: (seed: number) => Float64Array) => Float64Array;
  /** The score behind a key. A method without one draws at random. */
  scoreOf?: (key: number) => number;
  needsMc: boolean;
  usesAlpha?: true;
}

export const methodRules: Record<Method, MethodRule> = {
  bis: {
    name: 'BIS',
    keeps: 'the highest (p(1 − p) + α) × R',
    keys({ mixture, reliability }, { alpha }) {
      const keys = new Float64Array(mixture.length);
      for (let at = 0; at < keys.length; at++) keys[at] = bisScore(mixture[at], reliability[at], alpha);
      return keys;
    },
    scoreOf: (key) => key,
    needsMc: true,
    usesAlpha: true,
  },
  random: {
    name: 'Random',
    keeps: 'a seeded random draw',
    keys: (_, { seed = 0 }, draws) => draws(seed).slice(),
    needsMc: false,
  },
  'low-mc': {
    name: 'Low-MC',
    keeps: 'the lowest mean MC score',
    keys: ({ meanMc }) => meanMc.map((mean) => -mean),
    scoreOf: (key) => 0 - key,
    needsMc: true,
  },
  mixed: {
    name: 'Mixed',
    keeps: 'rollouts with both labels first, topped up at random',
    // With one stream for both, Mixed would be topped up with the very rollouts that Random keeps.
    keys: ({ mixture }, { seed = 0 }, draws) =>
      draws(~seed >>> 0).map((draw, at) => draw + Number(mixture[at] > 0)),
    needsMc: true,
  },
  reliable: {
    name: 'Reliable',
    keeps: 'the highest R',
    keys: ({ reliability }) => reliability.slice(),
    scoreOf: (key) => key,
    needsMc: true,
  },
};

/** The paper's two settings. */
export const presets = [
  { ratio: 0.25, alpha: 0.05 },
  { ratio: 0.1, alpha: 0.2 },
];

export const maxSeed = 2 ** 31 - 1;

/** How each source's rollouts are ranked, and how many stay. */
export interface Ranking {
  method: Method;
  ratio: number;
  alpha: number;
  /** Without one, ties go by file order and random draws use 0. */
  seed?: number;
}

/** Which rollouts take part, and with which scores. Each source's quota is a share of those that do. */
export interface Limits {
  filter: string;
  /** Data sets whose questions must stay out. */
  excludeFiles: string[];
  excludeEvalSets: boolean;
  /** `true` takes the rule from the settings. */
  corrections: boolean | CorrectionRule;
  /** A name says which policy model's, where there are several. */
  remeasured: boolean | string;
}

export type SelectionSpec = Ranking & Limits;

export const defaultSelection: SelectionSpec = {
  method: 'bis',
  ...presets[0],
  filter: '',
  excludeFiles: [],
  excludeEvalSets: true,
  corrections: false,
  remeasured: false,
};

export function ratioFault(ratio: number): string | undefined {
  return ratio > 0 && ratio <= 1
    ? undefined
    : 'The ratio must be above 0 and at most 1. Write a quarter as 0.25 or 25%.';
}

export function drawsAtRandom(method: Method): boolean {
  return !methodRules[method].scoreOf;
}

export function percentOf(ratio: number): number {
  return Number((100 * ratio).toPrecision(10));
}

/** "BIS 25 %, α 0.05". */
export function describeRanking({ method, ratio, alpha, seed }: Ranking): string {
  const seeded = seed !== undefined || drawsAtRandom(method) ? `, seed ${seed ?? 0}` : '';
  return `${methodRules[method].name} ${percentOf(ratio)} %${methodRules[method].usesAlpha ? `, α ${alpha}` : ''}${seeded}`;
}

/** A name is also a file's name, and a word in a filter. */
export function selectionNameFault(name: string): string | undefined {
  if (/^[\p{L}\p{N}][\p{L}\p{N}\p{M}_.+% -]{0,59}$/u.test(name) && !/[ .]$/.test(name)) return undefined;
  return "A selection's name has up to 60 letters, digits, spaces and . _ + % -, and begins with a letter or a digit.";
}

/** For a file or a saved selection: "bis25-alpha0.05". */
export function suggestedName({ method, ratio, alpha }: Ranking): string {
  return `${method}${percentOf(ratio)}${methodRules[method].usesAlpha ? `-alpha${alpha}` : ''}`;
}
