import protobuf from 'protobufjs';
import { UserError } from '../../domain/errors';
import type { AddedToken, TokenizerRecipe } from './tokenizer-recipe';

/** The fields of sentencepiece_model.proto that decide the tokens. */
const schema = `syntax = "proto2";
message Model { repeated Piece pieces = 1; optional Trainer trainer = 2; optional Normalizer normalizer = 3; }
message Piece { optional string text = 1; optional float score = 2; optional int32 type = 3 [default = 1]; }
message Trainer { optional int32 algorithm = 3 [default = 1]; }
message Normalizer {
  optional bytes characterMap = 2;
  optional bool dummyPrefix = 3 [default = true];
  optional bool squeezeSpaces = 4 [default = true];
}`;

interface Model {
  pieces: { text: string; score: number; type: number }[];
  trainer: { algorithm: number } | null;
  normalizer: { characterMap: Uint8Array; dummyPrefix: boolean; squeezeSpaces: boolean } | null;
}

const pieceTypes = { normal: 1, unknown: 2, userDefined: 4 };
const bpe = 2;

function decode(bytes: Uint8Array): Model {
  try {
    return protobuf.parse(schema).root.lookupType('Model').decode(bytes) as unknown as Model;
  } catch {
    throw new UserError(
      'tokenizer.model is not a sentencepiece model (a Git LFS pointer, perhaps). Fetch it again.',
    );
  }
}

export function readSentencePiece(bytes: Uint8Array, added: AddedToken[]): TokenizerRecipe {
  const { pieces: all, trainer, normalizer } = decode(bytes);
  if (trainer?.algorithm !== bpe || !normalizer || normalizer.characterMap.length > 0) {
    throw new UserError(
      'tokenizer.model is not plain BPE, the only kind of sentencepiece model that is supported.',
    );
  }
  // InternLM2 gives its control tokens the ids of spare pieces, which text must then never produce.
  const taken = new Set(added.map(({ id }) => id));
  const pieces = all.map((piece, id) => ({ id, text: piece.text, score: piece.score, type: piece.type }));
  const free = pieces.filter(({ id, type }) => !taken.has(id) || type === pieceTypes.unknown);
  const normal = free.filter(({ type }) => type === pieceTypes.normal).sort((a, b) => b.score - a.score);
  const known = new Set(normal.map(({ text }) => text));
  const merges = normal.flatMap(({ text }) => {
    const splits: string[][] = [];
    for (let at = 1; at < text.length; at++) {
      const halves = [text.slice(0, at), text.slice(at)];
      if (known.has(halves[0]) && known.has(halves[1])) splits.push(halves);
    }
    return splits;
  });
  const userDefined = free
    .filter(({ type }) => type === pieceTypes.userDefined)
    .map(({ id, text }) => ({ id, content: text, special: false, normalized: false }));
  return {
    model: {
      type: 'BPE',
      vocab: Object.fromEntries(free.map(({ text, id }) => [text, id])),
      merges,
      byte_fallback: true,
      unk_token: pieces.find(({ type }) => type === pieceTypes.unknown)?.text,
    },
    normalizer: null,
    pre_tokenizer: null,
    addedTokens: [...userDefined, ...added],
    prepare(text) {
      const squeezed = normalizer.squeezeSpaces ? text.split(' ').filter(Boolean).join(' ') : text;
      return (normalizer.dummyPrefix && squeezed ? ` ${squeezed}` : squeezed).replaceAll(' ', '▁');
    },
  };
}
