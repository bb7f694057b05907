import { UserError } from '../../domain/errors';
import type { AdapterConfig } from './adapter-config';
import { plusLowRank, transposed, withRows } from './low-rank';
import { valueCount, type Matrix, type Weights } from './matrix';

const changeEndings = {
  down: '.lora_A.weight',
  up: '.lora_B.weight',
  embeddingDown: '.lora_embedding_A',
  embeddingUp: '.lora_embedding_B',
  tokenRows: '.trainable_tokens_delta',
};

/** The adapter's tensors for one of the model's. A `whole` one takes its place. */
type Changes = Partial<Record<keyof typeof changeEndings | 'whole', string>>;

const headName = 'lm_head.weight';

/** An adapter names modules as transformers nests them in memory, which is often not how the base's files do. */
function plainName(name: string): string {
  return name
    .replace(/^((base_model|model|language_model)\.)+/, '')
    .replace(/\.(base_layer|token_adapter|modules_to_save(\.default)?)(?=\.)/g, '');
}

function targetOf(tensor: string): [name: string, change: keyof Changes] {
  const name = plainName(tensor);
  for (const [change, ending] of Object.entries(changeEndings)) {
    if (name.endsWith(ending)) return [`${name.slice(0, -ending.length)}.weight`, change as keyof Changes];
  }
  return [name, 'whole'];
}

/** A base model's weights with a LoRA adapter merged in, as they are read. */
export class AdaptedWeights implements Weights {
  readonly names: string[];
  private readonly changes = new Map<string, Changes>();
  /** The embeddings, where they are the base's head too. */
  private readonly tiedTo?: string;

  constructor(
    private readonly base: Weights,
    private readonly adapter: Weights,
    private readonly config: AdapterConfig,
    tiedHead: boolean,
  ) {
    const known = new Map(base.names.map((name) => [plainName(name), name]));
    const embeddings = base.names.find((name) => name.endsWith('embed_tokens.weight'));
    if (tiedHead && embeddings) {
      this.tiedTo = embeddings;
      known.set(headName, known.get(headName) ?? headName);
    }
    // PEFT keeps the untrained original beside a module that it trains whole.
    for (const tensor of adapter.names.filter((name) => !name.includes('.original_module.'))) {
      const [plain, change] = targetOf(tensor);
      const name = known.get(plain) ?? (change === 'whole' && /^score\./.test(plain) ? plain : undefined);
      if (!name) {
        throw new UserError(
          `The adapter holds ${tensor}, for which its base has no weights. Either it was trained on another base, or it is a variant of LoRA that PRM Lens does not compute.`,
        );
      }
      this.changes.set(name, { ...this.changes.get(name), [change]: tensor });
    }
    if (this.changes.size === 0) throw new UserError('The adapter holds no weights.');
    this.names = [...new Set([...known.values(), ...this.changes.keys()])];
    // A base of another size is refused now, and not in the middle of a conversion.
    for (const name of this.changes.keys()) {
      const [rows, ...rest] = this.shapeOf(name);
      this.matrix(name, rows, valueCount(rest));
    }
  }

  shapeOf(name: string): number[] {
    const [weights, stored] = this.sourceOf(name);
    return weights.shapeOf(stored);
  }

  matrix(name: string, rows: number, columns: number): Matrix {
    const [weights, stored] = this.sourceOf(name);
    const original = { ...weights.matrix(stored, rows, columns), name };
    const own = this.changes.get(name) ?? {};
    if (!this.isTiedHead(name) || own.down) return this.merged(original, own);
    // PEFT's tied head follows newly trained tokens, but LoRA on the embeddings only where it is told to.
    const { tokenRows, ...shared } = this.changes.get(this.tiedTo ?? '') ?? {};
    return this.merged(original, { ...(this.config.ensure_weight_tying && shared), tokenRows });
  }

  private isTiedHead(name: string): boolean {
    return this.tiedTo !== undefined && plainName(name) === headName;
  }

  private sourceOf(name: string): [Weights, string] {
    const whole = this.changes.get(name)?.whole;
    if (whole) return [this.adapter, whole];
    if (!this.tiedTo || !this.isTiedHead(name)) return [this.base, name];
    // Embeddings that are trained whole are a copy, which leaves the head as it was.
    const copied = this.config.modules_to_save?.some((module) => module.endsWith('embed_tokens'));
    return copied && !this.config.ensure_weight_tying ? [this.base, this.tiedTo] : this.sourceOf(this.tiedTo);
  }

  private merged(original: Matrix, changes: Changes): Matrix {
    const { name, rows, columns } = original;
    const factor = (tensor: string | undefined, height: number, width: number): Matrix => {
      const shape = tensor ? this.adapter.shapeOf(tensor) : [];
      if (tensor && shape[0] === height && valueCount(shape) === height * width)
        return this.adapter.matrix(tensor, height, width);
      throw new UserError(
        `The adapter's weights for ${name} do not fit the base's, which are ${rows} × ${columns}. Was it trained on another base?`,
      );
    };
    if (changes.tokenRows) {
      const ids = this.trainedTokens(changes.tokenRows);
      return withRows(original, ids, factor(changes.tokenRows, ids.length, columns));
    }
    const tensor = changes.down ?? changes.embeddingDown ?? changes.up ?? changes.embeddingUp;
    if (!tensor) return original;
    const [rank] = this.adapter.shapeOf(tensor);
    const [left, right] = changes.down
      ? [factor(changes.up, rows, rank), factor(changes.down, rank, columns)]
      : [factor(changes.embeddingDown, rank, rows), factor(changes.embeddingUp, columns, rank)].map(
          transposed,
        );
    return plusLowRank(
      original,
      left,
      right,
      this.alphaOf(tensor) / (this.config.use_rslora ? Math.sqrt(rank) : rank),
    );
  }

  /** A pattern is a regular expression for the end of a module's name, and the first that fits holds. */
  private alphaOf(tensor: string): number {
    const module = tensor.replace(/^base_model\.model\.|\.lora_.*$/g, '');
    const patterns = Object.entries(this.config.alpha_pattern ?? {});
    return (
      patterns.find(([pattern]) => new RegExp(`^(.*\\.)?(${pattern})$`).test(module))?.[1] ??
      this.config.lora_alpha
    );
  }

  private trainedTokens(tensor: string): number[] {
    const ids = this.config.trainable_token_indices ?? [];
    return Array.isArray(ids)
      ? ids
      : (Object.entries(ids).find(([module]) => tensor.includes(`${module}.`))?.[1] ?? []);
  }
}
