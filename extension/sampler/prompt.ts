import type { Rollout } from '../domain/rollout';
import type { UserTurn } from './chat';

export interface PromptImage {
  bytes: Buffer;
  mime: string;
}

const marker = /<image ?\d*>\n?/;

/** The text that the policy is asked, with a marker for each image. A rollout's own prompt is kept. */
export function promptText(
  { question, prompt, images }: Pick<Rollout, 'question' | 'prompt' | 'images'>,
  instruction: string,
): string {
  const instructed = /final answer|\\boxed/i.test(question) || instruction === '';
  const text = prompt ?? (instructed ? question : `${question}\n\n${instruction}`);
  return marker.test(text) ? text : '<image>\n'.repeat(images.length) + text;
}

/** Images take the places of plain markers that match them in number. Otherwise they come first. */
export function userTurn(text: string, images: readonly PromptImage[]): UserTurn {
  if (images.length === 0) return text;
  const pieces = text.split(/<image>\n?/);
  const texts = pieces.length === images.length + 1 ? pieces : [...images.map(() => ''), pieces.join('')];
  return texts.flatMap((piece, at) => {
    const image = images.at(at);
    const url = image && `data:${image.mime};base64,${image.bytes.toString('base64')}`;
    return [
      ...(piece === '' ? [] : [{ type: 'text' as const, text: piece }]),
      ...(url ? [{ type: 'image_url' as const, image_url: { url } }] : []),
    ];
  });
}
