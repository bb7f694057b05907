import { expect, test } from 'vitest';
import { currentResult, isStale, replacedBy } from '../../extension/domain/score-results';
import type { ScoreResult } from '../../extension/domain/score-set';
import { distinctNames } from '../../extension/domain/score-set-names';

const [ofA, ofB, ofAny] = [
  { imageDigest: 'a', scores: [0.1] },
  { imageDigest: 'b', scores: [0.2] },
  { scores: [0.3] },
];
const [missing, brokenB] = [{ error: 'missing' }, { imageDigest: 'b', error: 'broken' }];

test.each<[ScoreResult, ScoreResult[], ScoreResult[] | undefined]>([
  [ofA, [ofA, ofB], [ofA]],
  [ofA, [ofAny], [ofAny]],
  [ofAny, [ofA], undefined],
  [ofAny, [missing], [missing]],
  [missing, [ofA], undefined],
  [brokenB, [ofA], []],
  [brokenB, [ofB], undefined],
])('%j after %j replaces %j', (result, earlier, replaced) => {
  expect(replacedBy(result, earlier)).toEqual(replaced);
});

test('a result is chosen by its images, and where those are unknown the latest scores stand', () => {
  expect(currentResult([ofA, ofB], 'a')).toBe(ofA);
  expect(currentResult([ofA, ofB])).toBe(ofB);
  expect(currentResult<ScoreResult>([ofA, brokenB])).toBe(ofA);
  expect(currentResult([ofAny], 'c')).toBe(ofAny);
  expect([isStale([ofA, ofB], 'c'), isStale([ofA, brokenB], 'b'), isStale([brokenB], 'c')]).toEqual([
    true,
    false,
    false,
  ]);
});

test('namesakes are told apart by their folders, or else by their keys', () => {
  const sets = [
    { key: '1111111', name: 'p', origin: 'C:\\runs\\late\\p' },
    { key: '2222222', name: 'p', origin: '/runs/early/p' },
    { key: '3333333', name: 'p', origin: '/runs/early/p' },
    { key: '4444444', name: 'p' },
    { key: '5555555', name: 'q' },
  ];
  expect(distinctNames(sets)).toEqual(['p [late]', 'p [222222]', 'p [333333]', 'p [444444]', 'q']);
});
