import { UserError } from '../domain/errors';

/** A project that cannot be read must not hide the data. The editor's summary says what is wrong with it. */
export function unlessProjectFails<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
