export const evalsetCalls = {};
