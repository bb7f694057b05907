import { expect, test } from 'vitest';
import { UserError } from '../../extension/domain/errors';
import { failureLine } from '../../extension/domain/log-lines';

test('a logged failure has its code and its place, and nothing of its message', () => {
  const line = failureLine(new UserError('Secret question\n    at secret step', 'unknown-format'));
  expect(line).toMatch(/^failed: UserError \(unknown-format\)\n.*log-lines\.test\.ts/);
  expect(line).not.toMatch(/secret/i);
});
