export const selectCalls = {};
