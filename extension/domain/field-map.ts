/**
 * Where rows of an unknown format keep their parts. Each is a path such as `steps.text`, which reaches through
 * objects and through lists of objects.
 */
export interface FieldMap {
  question: string;
  /** A list of texts, or one text that is cut at blank lines. */
  steps: string;
  images?: string;
  answer?: string;
  /** MC scores from 0 to 1, one a step. */
  scores?: string;
  /** One label a step. */
  labels?: string;
  /** What a label of 0 means: data sets use it for both. */
  zero?: 'negative' | 'neutral';
}

/** A map with the top-level fields of the file that it was made for. */
export interface RememberedMap extends FieldMap {
  madeFor?: string[];
}

/** A field of a file, as users are offered it. */
export interface FoundField {
  path: string;
  kind: 'text' | 'number' | 'texts' | 'numbers' | 'other';
  example: string;
}

export const mappedParts = ['question', 'steps', 'images', 'answer', 'scores', 'labels'] as const;

export function describeFieldMap(map: FieldMap): string {
  const parts = mappedParts.filter((part) => map[part]).map((part) => `${part} from "${map[part]}"`);
  return parts.join(', ') + (map.zero ? ` (0 is ${map.zero})` : '');
}

export interface FieldSurvey {
  file: string;
  fields: FoundField[];
  /** The map that reads the file now. */
  current?: FieldMap;
}

export function describeMapping(map: FieldMap, { tried, read }: { tried: number; read: number }): string {
  const outcome =
    read === tried ? '' : ` Of the first ${tried} records, ${tried - read} cannot be read by it.`;
  return `Files with these fields now take ${describeFieldMap(map)}.${outcome}`;
}
