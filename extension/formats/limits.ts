export const limits = {
  lineBytes: 32_000_000,
  stepsInRollout: 1000,
  rolloutsInLine: 4096,
  imageBytes: 64_000_000,
  imagePixels: 100_000_000,
};
