export const samplingCalls = {};
