import PQueue from 'p-queue';
import { UserError } from '../../domain/errors';
import { formatCount } from '../../domain/wording';
import type { Troubles } from '../../protocol/calls/sampling';
import type { Policy } from '../../sampler/policy';

const keptTroubles = 5;

export function noteTrouble(troubles: Troubles, text: string): void {
  if (troubles.count++ < keptTroubles) troubles.first.push(text);
}

export function progressDetail({ usage, trouble }: Policy): string {
  const tokens = `${formatCount(usage.promptTokens)} tokens in, ${formatCount(usage.completionTokens)} out`;
  return trouble ? `${tokens} · retrying: ${trouble}` : tokens;
}

/**
 * Works on enough items at once to keep the server busy, and on no more, since each holds its images. An item's own
 * trouble goes to `onFailure`. Anything else stops them all.
 */
export async function runBatch<Item>(
  policy: Policy,
  items: AsyncIterable<Item> | Iterable<Item>,
  work: (item: Item, order: number) => Promise<void>,
  onFailure: (item: Item, cause: string) => void,
): Promise<void> {
  const open = new PQueue({ concurrency: 2 * policy.options.concurrency });
  let count = 0;
  try {
    for await (const item of items) {
      await open.onEmpty();
      if (policy.signal.aborted) break;
      const order = count++;
      open
        .add(() => work(item, order))
        .catch((error: unknown) =>
          error instanceof UserError ? onFailure(item, error.message) : policy.stop(error),
        );
    }
  } catch (error) {
    policy.stop(error);
  }
  await open.onIdle();
  policy.signal.throwIfAborted();
}
