import { UserError } from '../../domain/errors';

/** Stops an import that would replace or leave out scores. It goes through once the user allows that by `option`. */
export class ImportQuestion extends UserError {
  constructor(
    readonly option: 'force' | 'skipUnmatched',
    message: string,
  ) {
    super(message);
  }
}
