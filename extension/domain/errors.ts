/** A failure that users can act on. Its message names the cause and the remedy, and is shown as it stands. */
export class UserError extends Error {
  override name = 'UserError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function isCancellation(error: unknown): boolean {
  return error instanceof Error && error.name === 'AbortError';
}

/** The cause that front ends answer with an offer to map the fields. */
export const unknownFormat = 'its format is unknown';
