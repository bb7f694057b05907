import { UserError } from '../../domain/errors';
import { strip } from '../../domain/python-text';
import { tidyQuestion } from '../../domain/tidy-question';
import { formatCount } from '../../domain/wording';
import { fieldPattern, type Protocol } from './protocol';

/** Only a `template` may hold control tokens: in a `text`, which comes from the data, they stay text. */
export type Piece = { template: string } | { text: string } | { image: number } | { read: true };

type Fields = Partial<Record<string, Piece[]>>;

/** No tokenizer averages more, so longer text is refused without the wait. */
const maxCharactersPerToken = 32;

function fill(template: string, fields: Fields): Piece[] {
  return template
    .split(fieldPattern)
    .flatMap((part, at) => (at % 2 === 0 ? { template: part } : (fields[part] ?? [])));
}

function openingOf(protocol: Protocol, question: string, imageCount: number): Piece[] {
  const asked = protocol.tidyText ? tidyQuestion(question) : question;
  const [start, ...afterMarkers] = protocol.imagesAtMarkers ? asked.split('<image>') : [asked];
  const pictures = Array.from({ length: imageCount }, (_, image): Piece => ({ image }));
  const inFront = pictures.splice(0, Math.max(0, pictures.length - afterMarkers.length));
  if (inFront.length > 0 && !protocol.opening.includes('{images}')) {
    throw new UserError(
      `The protocol "${protocol.name}" has no {images} in its opening, so the model would not see them.`,
    );
  }
  return fill(protocol.opening, {
    system: [{ text: protocol.system }],
    images: inFront.flatMap((image) => fill(protocol.image, { image: [image] })),
    question: [
      { text: start },
      ...afterMarkers.flatMap((text, at) => [pictures.at(at) ?? { text: '<image>' }, { text }]),
    ],
  });
}

/**
 * The prompts that a protocol makes of a rollout. Their reads, in order, are the steps' scores. There is one prompt,
 * or one for each step where a read comes after text that later steps must not see.
 */
export function promptPieces(
  protocol: Protocol,
  question: string,
  steps: string[],
  imageCount: number,
): Piece[][] {
  const characters = steps.reduce((sum, step) => sum + step.length, question.length);
  if (characters > protocol.maxTokens * maxCharactersPerToken) {
    throw new UserError(
      `The text has ${formatCount(characters)} characters, far over the limit of ${formatCount(protocol.maxTokens)} tokens.`,
    );
  }
  if (steps.length === 0) throw new UserError('The rollout has no steps.');
  const pieces = [
    ...openingOf(protocol, question, imageCount),
    ...steps.flatMap((step, at) =>
      fill(at === 0 ? protocol.firstStep : protocol.nextStep, {
        step: [{ text: protocol.tidyText ? strip(step) : step }],
        read: [{ read: true }],
      }),
    ),
  ];
  if (!protocol.beforeRead) return [pieces];
  return pieces.flatMap((piece, at) =>
    'read' in piece
      ? [
          [
            ...pieces.slice(0, at).filter((earlier) => !('read' in earlier)),
            { template: protocol.beforeRead },
            piece,
          ],
        ]
      : [],
  );
}
