/** The failures that a caller answers with more than their message, such as a button or a prompt. */
export type ErrorCode =
  'unknown-format' | 'needs-base-model' | 'needs-server-key' | 'needs-images' | 'needs-restore';

/** A failure that users can act on. Its message names the cause and the remedy, and is shown as it stands. */
export class UserError extends Error {
  override name = 'UserError';

  constructor(
    message?: string,
    readonly code?: ErrorCode,
  ) {
    super(message);
  }
}

export function codeOf(error: unknown): ErrorCode | undefined {
  return error instanceof UserError ? error.code : undefined;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function isCancellation(error: unknown): boolean {
  return error instanceof Error && error.name === 'AbortError';
}
