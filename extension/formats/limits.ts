export const limits = {
  lineBytes: 32_000_000,
  nesting: 1000,
  /** An empty list is three bytes of text and some forty of memory. */
  listsAndObjectsInLine: 1_000_000,
  stepsInRollout: 1000,
  rolloutsInLine: 4096,
  imageBytes: 64_000_000,
  imagePixels: 100_000_000,
  /** Real annotations unpack to about ten times their size. A small file may always reach `unpackedBytes`. */
  unpackedRatio: 200,
  unpackedBytes: 256_000_000,
  /** A Parquet row group is decoded in one piece. */
  rowGroupBytes: 2_000_000_000,
  rowGroupValues: 50_000_000,
};
