import { parseRecord } from '../formats/line';
import { ownIdOf, type OwnId } from '../formats/own-id';
import { linesOf, type RowBatch } from './row-batch';

/** The value of a field in each row's line. The rollouts of one line share it. */
export function readOwnIds({ batch, field }: { batch: RowBatch; field: string }): (OwnId | undefined)[] {
  const ids: (OwnId | undefined)[] = [];
  for (const line of linesOf(batch)) {
    const at = ids.length;
    ids.push(
      batch.offset[at] === batch.offset[at - 1] ? ids[at - 1] : ownIdOf(parseRecord(line), field, line),
    );
  }
  return ids;
}
