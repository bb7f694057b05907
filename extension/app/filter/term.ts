import { UserError } from '../../domain/errors';
import type { Clause } from '../../domain/filter-syntax';
import type { Job } from '../../domain/job';
import { parseFraction } from '../../domain/wording';
import type { Dataset } from '../dataset';
import { rowsWhere, type Mask } from './mask';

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
  /** Set where the matches depend on which score set is chosen. */
  readsScoreSet?: true;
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

/** The numbers from `low` to `high`, or with `outside` all others. NaN, which stands for no value, is in neither. */
export interface NumberRange {
  low: number;
  high: number;
  outside?: boolean;
}

/** Takes `<0.5`, `:2/16`, `>=25%` and `:0.1..0.3`. */
export function rangeOf({ field, operator, value }: Clause): NumberRange {
  const bounds = value.split('..').map(parseFraction);
  const [from, to = from] = bounds;
  if (bounds.some(Number.isNaN) || bounds.length > (operator === ':' || operator === '=' ? 2 : 1)) {
    throw new UserError(
      `"${field}" takes a number or a range, as in ${field}<=2/16 or ${field}:1..3, and "${value}" is neither.`,
    );
  }
  // Scores such as 1/3 are stored rounded, and computed ones such as BIS carry rounding errors.
  const slack = 1e-9;
  return {
    low: operator.startsWith('<') ? -Infinity : from + (operator === '>' ? slack : -slack),
    high: operator.startsWith('>') ? Infinity : to + (operator === '<' ? -slack : slack),
    outside: operator === '!=',
  };
}

export function numberTest(clause: Clause): (candidate: number) => boolean {
  const { low, high, outside } = rangeOf(clause);
  return outside
    ? (candidate) => candidate < low || candidate > high
    : (candidate) => candidate >= low && candidate <= high;
}

/** The clause's value, for a field that takes a name and not a number. */
export function nameOf({ field, operator, value }: Clause): string {
  if (operator === ':' || operator === '=') return value;
  throw new UserError(
    `"${field}" takes a name, as in ${field}:NAME. To leave one out, write -${field}:NAME.`,
  );
}

/** A term such as `is:mixed`. */
export function isTerm(value: string, help: string, match: FilterTerm['match'], preset?: string): FilterTerm {
  return { field: 'is', value, help, match, preset };
}

/** A number for each row, to filter or sort by. */
export type RowValue = (dataset: Dataset) => (row: number) => number;

export function reversed(value: RowValue): RowValue {
  return (dataset) => {
    const valueOf = value(dataset);
    return (row) => -valueOf(row);
  };
}

export function rowNumber(field: string, help: string, example: string, value: RowValue): FilterTerm {
  return {
    field,
    help,
    examples: () => [example],
    match(dataset, clause) {
      const [test, valueOf] = [numberTest(clause), value(dataset)];
      return rowsWhere(dataset.corpus, (row) => test(valueOf(row)));
    },
  };
}
