import type { Piece } from '../prompts/prompt-pieces';

/** The text between two images of a prompt. Places are offsets into it. */
export interface Passage {
  text: string;
  /** The start and end of each part that comes from the data. */
  quotes: [number, number][];
  reads: number[];
  /** Where each piece ends. */
  ends: number[];
}

export interface PromptText {
  /** One more than there are images. Images belong to the opening, so the last passage has every read. */
  passages: Passage[];
  /** Which picture goes in each gap. */
  images: number[];
}

export function promptText(pieces: Piece[]): PromptText {
  const empty = (): Passage => ({ text: '', quotes: [], reads: [], ends: [] });
  const passages = [empty()];
  const images: number[] = [];
  for (const piece of pieces) {
    const passage = passages[images.length];
    const start = passage.text.length;
    if ('image' in piece) {
      images.push(piece.image);
      passages.push(empty());
    } else if ('read' in piece) passage.reads.push(start);
    else {
      passage.text += 'text' in piece ? piece.text : piece.template;
      passage.ends.push(passage.text.length);
      if ('text' in piece && piece.text) passage.quotes.push([start, passage.text.length]);
    }
  }
  return { passages, images };
}

/** The places where `token` starts, and the data has a share in it. */
export function quotedPlaces({ text, quotes }: Passage, token: string): number[] {
  const places: number[] = [];
  for (let at = text.indexOf(token); at >= 0; at = text.indexOf(token, at + 1)) {
    if (quotes.some(([start, end]) => at < end && at + token.length > start)) places.push(at);
  }
  return places;
}
