import { z } from 'zod';

export const protocolVersion = 1;

const count = z.number().int().positive();

function template(allowed: string[], needed: string[]): z.ZodString {
  const list = (names: string[]): string => names.map((name) => `{${name}}`).join(', ');
  return z
    .string()
    .refine(
      (text) => needed.every((name) => text.split(`{${name}}`).length === 2),
      `it must hold exactly one of each of ${list(needed)}`,
    )
    .refine(
      (text) => [...text.matchAll(fieldPattern)].every(([, name]) => allowed.includes(name)),
      `it may hold only ${list(allowed)}`,
    );
}

export const fieldPattern = /\{(system|images?|question|step|read)\}/g;

const stepTemplate = template(['step', 'read'], ['step', 'read']).refine(
  (text) => text.indexOf('{read}') > text.indexOf('{step}'),
  '{read} must come after {step}',
);

/** How a model expects to be asked. docs/models.md explains each field. */
export const protocolSchema = z
  .strictObject({
    formatVersion: z.literal(protocolVersion),
    name: z.string().min(1),
    title: z.string(),
    /** An untrained chat model's verdicts must never pass for a reward model's. */
    baseline: z.boolean(),
    /** Whether a score speaks of its own step, of all steps so far, or of the change that the step makes. */
    meaning: z.enum(['step', 'cumulative', 'advantage']),
    system: z.string(),
    opening: template(['system', 'images', 'question'], ['question']),
    /** The score is read at the token before `{read}`. */
    firstStep: stepTemplate,
    nextStep: stepTemplate,
    /** Put before each read, and not shown to later steps. */
    beforeRead: z.string().default(''),
    /** Whether the question, each step and the text around them are tokenized one by one. */
    tokenizeApart: z.boolean().default(false),
    image: template(['image'], ['image']),
    /** Strings that the tokenizer must know as single tokens. In users' text they stay text. */
    controlTokens: z.array(z.string().min(1)),
    /** Trim the question and the steps, and delete markers such as `<image1>` from the question. */
    tidyText: z.boolean(),
    /** Whether an `<image>` in the question takes an image. */
    imagesAtMarkers: z.boolean(),
    /** A softmax over the label tokens, over the whole vocabulary, or over a classifier's classes. */
    head: z.enum(['labels', 'vocabulary', 'classifier']),
    /** The score is the sum of each label's probability times its worth. */
    labels: z
      .record(z.string(), z.number().min(0).max(1))
      .refine((labels) => Object.keys(labels).length > 0, 'name at least one label'),
    maxTokens: count,
    /** Above 0, several images are merged into one sheet of at most this many columns. */
    sheetColumns: z.number().int().min(0),
    /** Where these are left out, the checkpoint's image processor decides. */
    maxTiles: count.max(64).optional(),
    minPixels: count.optional(),
    maxPixels: count.optional(),
    /** Whether Qwen's images are first rounded to whole tokens, as qwen_vl_utils does before the processor. */
    resizeTwice: z.boolean().default(false),
    /** Upright and on white, as annotators see them. Otherwise as Pillow's `convert('RGB')` gives them. */
    imagesAsShown: z.boolean().default(true),
  })
  .refine(({ head, labels }) => head !== 'labels' || Object.keys(labels).length > 1, {
    path: ['labels'],
    error: 'a softmax over one label is always 1. Name the others too, with a worth of 0',
  })
  .refine(
    ({ head, labels }) => head !== 'classifier' || Object.keys(labels).every((label) => /^\d+$/.test(label)),
    {
      path: ['labels'],
      error: "a classifier's labels are the numbers of its classes",
    },
  )
  .refine(({ minPixels = 0, maxPixels = Infinity }) => minPixels <= maxPixels, {
    path: ['minPixels'],
    error: 'it must not be above maxPixels',
  });

export type Protocol = z.infer<typeof protocolSchema>;
export type HeadKind = Protocol['head'];
export type ImageRecipe = Pick<
  Protocol,
  'sheetColumns' | 'maxTiles' | 'minPixels' | 'maxPixels' | 'resizeTwice' | 'imagesAsShown'
>;
