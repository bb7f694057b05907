import { UserError } from '../../../domain/errors';
import { poolingBody, poolingSchema } from '../classifier';
import type { Route, RouteSetting } from './route';

/** A classifier answers at every token, or at each of its step tokens. */
export function poolingRoute({ api, labels, classifier }: RouteSetting): Route {
  const atEveryToken = classifier?.classes !== undefined;
  return {
    name: '/pooling, one pass a rollout',
    async read({ runs: [ids], reads, images }, question) {
      if (images.length > 0)
        throw new UserError(
          "vLLM's /pooling takes no images in a protocol's prompt. Score this rollout without --endpoint.",
        );
      const rows = await api.compute('/pooling', poolingBody(ids), poolingSchema, question);
      const expected = atEveryToken ? ids.length : reads.length;
      if (rows.length !== expected) {
        throw new UserError(
          `${api.endpoint} classified ${rows.length} tokens, not ${expected}. Start it with --pooler-config '{"tok_pooling_type":"ALL"}'.`,
        );
      }
      return reads.map((read, step) => {
        const row = rows[atEveryToken ? read : step];
        if (row.length < 2)
          throw new UserError('The classifier has one class, whose probability is always 1.');
        if (labels.some((label) => label >= row.length))
          throw new UserError(
            `The protocol reads class ${Math.max(...labels)}, but the classes are 0 to ${row.length - 1}.`,
          );
        // A probability may underflow to 0, which is a result and not a missing one.
        return labels.map((label) =>
          row[label] === null ? null : Math.log(Math.max(row[label], Number.MIN_VALUE)),
        );
      });
    },
  };
}
