export const scoringCalls = {};
