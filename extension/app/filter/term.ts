import { UserError } from '../../domain/errors';
import type { Clause } from '../../domain/filter-syntax';
import type { Job } from '../../domain/job';
import { parseFraction } from '../../domain/wording';
import type { Dataset } from '../dataset';
import type { Mask } from './mask';

interface Availability {
  /** Set where it gives away no MC score, model score or other person's label. */
  blind?: true;
  /** Whether it is offered for this data set. It is offered where this is absent. */
  applies?: (dataset: Dataset) => boolean;
}

export interface FilterTerm extends Availability {
  field: string;
  /** Set for a term with one fixed value, as `is:mixed` is. */
  value?: string;
  help: string;
  /** What completion offers after the field, operator included. */
  examples?: (dataset: Dataset) => string[];
  /** The text of a button above the list, for a term with a fixed value. */
  preset?: string;
  match: (dataset: Dataset, clause: Clause, job: Job) => Mask | Promise<Mask>;
}

export interface Sort extends Availability {
  id: string;
  title: string;
  /** The highest key comes first, and NaN last. File order has none. */
  key?: (dataset: Dataset, job: Job) => ((row: number) => number) | Promise<(row: number) => number>;
}

export interface FilterFeature {
  terms?: FilterTerm[];
  sorts?: Sort[];
}

export const hasMc = (dataset: Dataset): boolean => dataset.corpus.hasMc;

/** Takes `<0.5`, `:2/16`, `>=25%` and `:0.1..0.3`. NaN, which stands for no value, never passes. */
export function numberTest({ field, operator, value }: Clause): (candidate: number) => boolean {
  const bounds = value.split('..').map(parseFraction);
  const [low, high = low] = bounds;
  if (bounds.some(Number.isNaN) || bounds.length > (operator === ':' || operator === '=' ? 2 : 1)) {
    throw new UserError(
      `"${field}" takes a number or a range, as in ${field}<=2/16 or ${field}:1..3, and "${value}" is neither.`,
    );
  }
  // Scores such as 1/3 are stored rounded, and computed ones such as BIS carry rounding errors.
  const slack = 1e-9;
  const below =
    operator === '<' ? low - slack : operator === '>' || operator === '>=' ? Infinity : high + slack;
  const above =
    operator === '>' ? low + slack : operator === '<' || operator === '<=' ? -Infinity : low - slack;
  if (operator === '!=') return (candidate) => candidate < above || candidate > below;
  return (candidate) => candidate >= above && candidate <= below;
}

/** The clause's value, for a field that takes a name and not a number. */
export function nameOf({ field, operator, value }: Clause): string {
  if (operator === ':' || operator === '=') return value;
  throw new UserError(
    `"${field}" takes a name, as in ${field}:NAME. To leave one out, write -${field}:NAME.`,
  );
}
