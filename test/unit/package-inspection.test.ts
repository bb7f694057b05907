import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { binaryFaults, platformOf, symbolsTooNew } from '../../scripts/packaging/inspection';
import { targets } from '../../scripts/packaging/targets';

const upstreamSqlite = (target) => readFileSync(`node_modules/better-sqlite3/prebuilds/${target}.node`);

describe('the check of a package', () => {
  test.each(targets)('tells a %s binary by its header', (target) => {
    expect(platformOf(upstreamSqlite(target))).toBe(target);
  });

  test('finds the symbols that RHEL 8 lacks, as objdump lists them', () => {
    expect(symbolsTooNew(upstreamSqlite('linux-x64')).sort()).toEqual([
      'GLIBCXX_3.4.29',
      'GLIBC_2.29',
      'GLIBC_2.33',
      'GLIBC_2.34',
    ]);
  });

  test('names a foreign binary, whatever it is called, and a missing one', () => {
    const files = new Map([['better-sqlite3-win32-x64.node', upstreamSqlite('win32-arm64')]]);
    const faults = binaryFaults(files, 'win32-x64', { oldLinux: false });
    expect(faults).toContain('better-sqlite3-win32-x64.node is for win32-arm64.');
    expect(faults).toContain('No binary matches libvips.');
  });
});
