import { UserError } from '../domain/errors';
import type { Rollout } from '../domain/rollout';
import type { JsonRecord } from './format';

export function isRecord(value: unknown): value is JsonRecord {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function listOf(value: unknown, field: string): unknown[] {
  if (!Array.isArray(value)) throw new UserError(`"${field}" is not a list`);
  return value;
}

/** Answers and ids are often numbers. */
export function textOf(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  return typeof value === 'number' || typeof value === 'boolean' ? String(value) : undefined;
}

/** A finite number, or a string or boolean that Python's `float` reads as one. */
export function numberOf(value: unknown): number | undefined {
  const readable =
    typeof value === 'number' ||
    typeof value === 'boolean' ||
    (typeof value === 'string' && /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(value.trim()));
  return readable && Number.isFinite(Number(value)) ? Number(value) : undefined;
}

const imageFields = ['image', 'images', 'image_path', 'combined_image_path'];

export function imagesOf(record: JsonRecord): Pick<Rollout, 'images' | 'alternativeImages'> {
  const [images = [], others] = imageFields
    .map((field) =>
      [record[field]].flat().filter((path): path is string => typeof path === 'string' && path !== ''),
    )
    .filter((paths) => paths.length > 0);
  return { images, alternativeImages: others?.length === images.length ? others : undefined };
}

export function checkSameCount(steps: number, labels: number, noun = 'labels'): void {
  if (steps !== labels) throw new UserError(`its steps (${steps}) and ${noun} (${labels}) differ in number`);
}
