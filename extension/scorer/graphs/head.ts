import { UserError } from '../../domain/errors';
import type { DecoderShape } from '../checkpoint/decoder-shape';
import { pickRows, range, type Matrix, type Weights } from '../checkpoint/matrix';
import { prefixOf } from '../checkpoint/safetensors';
import type { HeadKind } from '../prompts/protocol';
import { checkTokenId, embeddingTable } from './decoder';
import { Graph } from './graph';
import { linear, Module } from './layers';

/** Keeps each tensor of a whole head under what Electron and WebGPU can allocate. */
const pieceBytes = 1 << 27;

function vocabularyHead(weights: Weights, shape: DecoderShape): Matrix {
  const name = weights.names.find((name) => /(^|\.)(lm_head|output)\.weight$/.test(name));
  if (name) return weights.matrix(name, weights.shapeOf(name)[0], shape.width);
  // A tied head is not saved. An untied one that is missing is an error, which the lookup words.
  if (!shape.tiedHead) prefixOf(weights, 'lm_head.weight');
  return embeddingTable(weights, shape);
}

/** Qwen2.5-Math-PRM's classifier has two layers, and that of transformers' token classification has one. */
function classLogits(
  graph: Graph,
  hidden: string,
  weights: Weights,
  width: number,
  labels: number[],
): string {
  const prefix = prefixOf(weights, 'score.weight', 'score.2.weight');
  const head = new Module(weights, prefix);
  const last = head.has('score.weight') ? 'score' : 'score.2';
  const [classes, inner] = weights.shapeOf(`${prefix}${last}.weight`);
  if (classes < 2) throw new UserError('The classifier has one class, whose probability is always 1.');
  if (labels.some((label) => label >= classes)) {
    throw new UserError(
      `The protocol reads class ${Math.max(...labels)}, but the classes are 0 to ${classes - 1}.`,
    );
  }
  const features =
    last === 'score'
      ? hidden
      : graph.op('Relu', [linear(graph, hidden, head.projection('score.0', inner, width))]);
  return linear(graph, features, head.projection(last, classes, inner));
}

/** From hidden states to the probability of each label: a token id, or a class of a classifier. */
export function headGraph(weights: Weights, shape: DecoderShape, kind: HeadKind, labels: number[]): Graph {
  const { width } = shape;
  const graph = new Graph({ compute: 'float32', quantised: false });
  const hidden = graph.input('hidden', 'float32', ['reads', width]);
  const softmax = (logits: string): string => graph.op('Softmax', [logits], { axis: -1 });
  const labelsOf = (logits: string): string =>
    graph.op('Gather', [softmax(logits), graph.integers(labels)], { axis: 1 });

  if (kind === 'classifier')
    return graph.finish(labelsOf(classLogits(graph, hidden, weights, width, labels)));
  const head = vocabularyHead(weights, shape);
  for (const id of labels) checkTokenId(id, head);
  if (kind === 'labels')
    return graph.finish(softmax(linear(graph, hidden, { weight: pickRows(head, labels, 1) })));
  const rows = Math.floor(pieceBytes / (4 * width));
  const pieces = range(Math.ceil(head.rows / rows)).map((piece) =>
    linear(graph, hidden, {
      weight: pickRows(head, [piece * rows], Math.min(rows, head.rows - piece * rows)),
    }),
  );
  return graph.finish(labelsOf(graph.op('Concat', pieces, { axis: 1 })));
}
