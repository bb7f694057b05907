import type { ImageSizes, MeasureImage } from './image-sizes';

/** How a served model takes images. */
export interface ServerVision extends ImageSizes {
  /** What stands for an image in a prompt's text, and its tokens. */
  placeholder: string;
  placeholderIds: number[];
  /** The text of the token that opens an image once the server has expanded it. */
  opening: string;
  /** The first and the last token of an expanded image, where the server shows them. */
  edges: number[];
  /** Whether the chat template puts images where they stand among a turn's parts, and what it adds after each. */
  inPlace: boolean;
  trailer: string;
  measure: MeasureImage;
  /** A picture that costs the model little. */
  probePicture: string;
}
