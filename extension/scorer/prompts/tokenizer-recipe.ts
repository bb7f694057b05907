export interface AddedToken {
  id: number;
  content: string;
  special: boolean;
  normalized?: boolean;
}

/** A tokenizer in the terms of tokenizer.json, whichever files it came from. */
export interface TokenizerRecipe {
  model: object;
  normalizer: unknown;
  pre_tokenizer: unknown;
  addedTokens: AddedToken[];
  /** The token that begins every prompt, if there is one. */
  opening?: string;
  /** Applied to each run of text between control tokens. */
  prepare?: (text: string) => string;
}
